package arm64

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"
)

var (
	encodedPattern   = regexp.MustCompile(`WORD \$0x(\w+) /\* (.*?) \*/`)
	registerPattern  = regexp.MustCompile(`\b[vwx]\d+\b`)
	immediatePattern = regexp.MustCompile(`#0x\w+`)
)

// disassemble spells an instruction as this package does: in decimal, and with no mov.
func disassemble(t *testing.T, word uint32) string {
	t.Helper()
	in, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, word))
	if err != nil {
		t.Fatalf("%#x: %v", word, err)
	}
	text := immediatePattern.ReplaceAllStringFunc(arm64asm.GNUSyntax(in), func(hex string) string {
		n, _ := strconv.ParseUint(hex[1:], 0, 64)
		return fmt.Sprint("#", n)
	})
	switch operands, isMove := strings.CutPrefix(text, "mov "); {
	case !isMove:
		return text
	case operands[0] == 'v':
		return "orr " + operands + operands[strings.Index(operands, ","):]
	default:
		return "umov " + operands
	}
}

func TestEncodingsAgreeWithADisassembler(t *testing.T) {
	words := map[string]uint32{}
	for _, match := range encodedPattern.FindAllStringSubmatch(assemble(slices.Concat(arithmetic(), movements())), -1) {
		word, err := strconv.ParseUint(match[1], 16, 32)
		if err != nil {
			t.Fatal(err)
		}
		words[match[2]] = uint32(word)
		// Short routines use only the first registers, so try the last ones too.
		mirrored := registerPattern.ReplaceAllStringFunc(match[2], func(name string) string {
			return fmt.Sprint(name[:1], 30-parseNumber(name[1:]))
		})
		words[mirrored] = encode(mirrored)
	}
	checked := map[string]bool{}
	for text, word := range words {
		if got := disassemble(t, word); got != text {
			t.Errorf("%s is encoded as %#x, which is %s", text, word, got)
		}
		checked[strings.Fields(text)[0]] = true
	}
	for name := range encodings {
		if !checked[name] {
			t.Errorf("no routine uses %s", name)
		}
	}
}
