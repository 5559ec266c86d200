// Package isa checks that compiled kernels keep to the CPU features that guard
// them. GNU objdump disassembles each entry, and GNU as, limited to those features,
// must accept every instruction.
package isa

import (
	"context"
	"debug/elf"
	"debug/gosym"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	baseline = "generic64+nop+avx2+fma+bmi+bmi2+popcnt"
	avx512   = baseline + "+avx512f+avx512cd+avx512bw+avx512dq+avx512vl"
)

// features is the assembler's -march for the entries with each suffix.
var features = map[string]string{
	"AVX2":       baseline,
	"AVX512":     avx512,
	"AVX512VNNI": avx512 + "+avx512_vnni+avx512vbmi+avx512_vpopcntdq",
}

// Available reports whether this machine has the tools for [Check].
var Available = sync.OnceValue(func() bool {
	for _, tool := range []string{"as", "objdump"} {
		if version, err := exec.Command(tool, "--version").Output(); err != nil || !strings.HasPrefix(string(version), "GNU") {
			return false
		}
	}
	return runtime.GOOS == "linux" && runtime.GOARCH == "amd64"
})

var (
	entryPattern = regexp.MustCompile(`\.volley_.*(AVX2|AVX512|AVX512VNNI)$`)
	jumpPattern  = regexp.MustCompile(`^(j\w+|call) .*`)
)

// Check examines the entries in a Go executable.
func Check(ctx context.Context, executable string) error {
	entries, err := findEntries(executable)
	if err != nil {
		return err
	}
	listing, err := exec.CommandContext(ctx, "objdump", "--disassemble", "--insn-width=15",
		fmt.Sprint("--start-address=", entries[0].Entry), fmt.Sprint("--stop-address=", entries[len(entries)-1].End), executable).Output()
	if err != nil {
		return fmt.Errorf("objdump: %w", err)
	}
	used, table := map[string]map[string]bool{"AVX2": {}, "AVX512": {}}, gosym.Table{Funcs: entries}
	for line := range strings.Lines(string(listing)) {
		fields := strings.Split(line, "\t") // the address, the bytes and the text
		address, _ := strconv.ParseUint(strings.Trim(fields[0], " :"), 16, 64)
		entry := table.PCToFunc(address)
		if entry == nil || len(fields) < 3 {
			continue
		}
		suffix := entry.Name[strings.LastIndex(entry.Name, "AVX"):]
		// The assembler would choose a VEX encoding for the same text, if there is one.
		if suffix == "AVX2" && strings.HasPrefix(fields[1], "62") {
			return fmt.Errorf("%s has an EVEX instruction: %s", entry.Name, line)
		}
		instruction, _, _ := strings.Cut(strings.TrimSpace(fields[2]), "#")
		if used[suffix] == nil {
			used[suffix] = map[string]bool{}
		}
		used[suffix][jumpPattern.ReplaceAllString(instruction, "$1 .")] = true
	}
	for suffix, instructions := range used {
		if len(instructions) == 0 {
			return fmt.Errorf("%s has no %s entry", executable, suffix)
		}
		err = errors.Join(err, assemble(ctx, suffix, slices.Sorted(maps.Keys(instructions))))
	}
	return err
}

// findEntries reads Go's own function table, which even a stripped executable has.
func findEntries(executable string) ([]gosym.Func, error) {
	file, err := elf.Open(executable)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	functions, text := file.Section(".gopclntab"), file.Section(".text")
	if functions == nil || text == nil {
		return nil, fmt.Errorf("%s has no Go function table", executable)
	}
	data, err := functions.Data()
	if err != nil {
		return nil, err
	}
	start := text.Addr
	symbols, _ := file.Symbols() // a stripped executable has none
	if i := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == "runtime.text" }); i >= 0 {
		start = symbols[i].Value // C code may come first
	}
	table, err := gosym.NewTable(nil, gosym.NewLineTable(data, start))
	if err != nil {
		return nil, err
	}
	entries := slices.DeleteFunc(table.Funcs, func(f gosym.Func) bool { return !entryPattern.MatchString(f.Name) })
	if len(entries) == 0 {
		return nil, fmt.Errorf("%s has no entries", executable)
	}
	return entries, nil
}

func assemble(ctx context.Context, suffix string, instructions []string) error {
	command := exec.CommandContext(ctx, "as", "-march="+features[suffix], "-o", os.DevNull)
	command.Stdin = strings.NewReader(strings.Join(instructions, "\n") + "\n")
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("the %s entries need more than %s: %w\n%.1000s", suffix, features[suffix], err, output)
	}
	return nil
}
