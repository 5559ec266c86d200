package amd64

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// generalNames leaves out BP and R15, which belong to Go, and scratchBase.
var generalNames = [...]string{"BX", "CX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "DX", "AX"}

const (
	scratchBase = "R14"
	// annotation ends a template. What follows only keeps equal instructions apart.
	annotation = "#"
	// Includes must come before the entries in their file.
	Includes = "#include \"funcdata.h\"\n#include \"textflag.h\"\n"

	maxLineLength = 140
)

// The frame, from its low end: the pause function's argument and result, the
// number of the pause in hand, the general registers during a pause, and the word
// slots. Then, aligned to 64 bytes at scratchBase: scratch, the wide slots, and
// the other registers during a pause. Go's stacks are aligned too, so the
// padding stays the same when the stack moves.
const (
	frameResume = 16
	frameSaved  = 24
	frameSlots  = frameSaved + 8*len(generalNames)
	wideSlot    = 64
)

// Names tell Print what things are called.
type Names struct {
	Symbol, Pause string
	// File returns the name under which tracebacks and profiles show a source file.
	File func(ir.Pos) string
}

type printer struct {
	*machine.Func
	Names
	out    strings.Builder
	line   []string // instructions of the source line at pos, not yet written
	pos    ir.Pos
	data   []byte
	offset map[string]int // within data
	pauses []*machine.Inst
}

// Print returns an entry as Go assembly.
func Print(f *machine.Func, names Names) string {
	p := printer{Func: f, Names: names, offset: map[string]int{}, pos: f.Insts[0].Pos}
	p.emit("NO_LOCAL_POINTERS")
	p.findScratch()
	for _, in := range f.Insts {
		p.instruction(in)
	}
	saved := p.pauseRoutine()
	p.flush()

	var text strings.Builder
	for at := 0; at < len(p.data); at += 8 {
		fmt.Fprintf(&text, "DATA %sData<>+%d(SB)/8, $%#x\n", p.Symbol, at, binary.LittleEndian.Uint64(p.data[at:]))
	}
	if len(p.data) > 0 {
		fmt.Fprintf(&text, "GLOBL %sData<>(SB), RODATA|NOPTR, $%d\n\n", p.Symbol, len(p.data))
	}
	frame := p.wordBytes() + wideSlot + f.Scratch + wideSlot*(f.WideSlots+saved)
	fmt.Fprintf(&text, "%sTEXT ·%s(SB), 0, $%d-24\n", p.lineDirective(f.Insts[0].Pos), p.Symbol, frame)
	return text.String() + p.out.String()
}

func (p *printer) wordBytes() int { return frameSlots + 8*p.WordSlots }

func (p *printer) findScratch() {
	p.emit(fmt.Sprintf("LEAQ %d(SP), %s; ANDQ $-%d, %[2]s", p.wordBytes()+wideSlot-1, scratchBase, wideSlot))
}

// lineDirective attributes the next line to pos. The assembler counts one less than it is told.
func (p *printer) lineDirective(pos ir.Pos) string {
	return fmt.Sprintf("#line %d %q\n", pos.Line+1, p.File(pos))
}

// emit adds an instruction. Those of one source line share lines of assembly,
// since each line needs a directive. One that names a parameter stands alone, for go vet.
func (p *printer) emit(text string) {
	alone := strings.Contains(text, "(FP)")
	if alone || len(strings.Join(p.line, "; "))+len(text) > maxLineLength {
		p.flush()
	}
	if p.line = append(p.line, text); alone {
		p.flush()
	}
}

func (p *printer) flush() {
	if len(p.line) > 0 {
		p.out.WriteString(p.lineDirective(p.pos) + "\t" + strings.Join(p.line, "; ") + "\n")
		p.line = p.line[:0]
	}
}

func (p *printer) mark(label string) {
	p.flush()
	p.out.WriteString(label + ":\n")
}

func (p *printer) instruction(in *machine.Inst) {
	if in.Pos.Line != 0 && (in.Pos.Line != p.pos.Line || in.Pos.File != p.pos.File) {
		p.flush()
		p.pos = in.Pos
	}
	switch in.Form {
	case machine.Mark:
		p.mark(fmt.Sprintf("l%d", in.Label))
	case machine.Jump:
		p.emit(fmt.Sprintf("JMP l%d", in.Label))
	case machine.Move:
		p.move(p.Homes[in.Operands[0].Reg], p.Homes[in.Operands[1].Reg])
	case machine.Pause:
		p.pause(in)
	default:
		template, _, _ := strings.Cut(in.Text, annotation)
		p.emit(placeholder.ReplaceAllStringFunc(template, func(token string) string { return p.fill(in, token) }))
	}
}

var placeholder = regexp.MustCompile(`%([xyz]?\d|D|L)`)

func (p *printer) fill(in *machine.Inst, token string) string {
	switch token {
	case "%L":
		return fmt.Sprintf("l%d", in.Label)
	case "%D":
		if _, ok := p.offset[in.Data]; !ok {
			p.offset[in.Data], p.data = len(p.data), append(p.data, in.Data...)
		}
		return fmt.Sprintf("%sData<>+%d(SB)", p.Symbol, p.offset[in.Data])
	}
	last := len(token) - 1
	return p.place(p.Homes[in.Operands[token[last]-'0'].Reg], token[1:last])
}

// place names a register or a slot. The letter is a vector register's size.
func (p *printer) place(h machine.Home, letter string) string {
	switch {
	case h.Spilled && h.Class == machine.General:
		return fmt.Sprintf("%d(SP)", frameSlots+8*h.Slot)
	case h.Spilled:
		return fmt.Sprintf("%d(%s)", p.Scratch+wideSlot*h.Slot, scratchBase)
	case h.Class == machine.General:
		return generalNames[h.Physical]
	case h.Class == machine.Predicate:
		return fmt.Sprintf("K%d", h.Physical+1) // K0 cannot mask
	}
	return fmt.Sprintf("%s%d", strings.ToUpper(letter), h.Physical)
}

func (p *printer) move(to, from machine.Home) {
	name := [...]string{machine.General: "MOVQ", machine.Vector: "VMOVUPS", machine.Predicate: "KMOVQ"}[to.Class]
	letter := sizeLetter(to.Bytes)
	p.emit(name + " " + p.place(from, letter) + ", " + p.place(to, letter))
}

// pause calls the pause routine. Across it, pointers are offsets from their
// anchors, which Go updates if it moves the stack.
func (p *printer) pause(in *machine.Inst) {
	rebase := func(op string) {
		for _, r := range in.Live {
			h := p.Homes[r]
			if h.Anchor.Param == 0 {
				continue
			}
			p.emit("MOVQ " + paramNames[h.Anchor.Param] + ", " + scratchBase)
			if h.Anchor.Offset != machine.Itself {
				p.emit(fmt.Sprintf("MOVQ %d(%s), %[2]s", h.Anchor.Offset, scratchBase))
			}
			p.emit(op + " " + scratchBase + ", " + p.place(h, ""))
		}
	}
	rebase("SUBQ")
	p.emit(fmt.Sprintf("MOVQ $%d, %d(SP); JMP pause", len(p.pauses), frameResume))
	p.mark(fmt.Sprintf("resume%d", len(p.pauses)))
	p.pauses = append(p.pauses, in)
	rebase("ADDQ")
	p.findScratch()
}

// pauseRoutine prints the code that all pauses share, and returns how many wide
// slots it needs.
func (p *printer) pauseRoutine() (wide int) {
	var live []machine.Home
	for _, in := range p.pauses {
		for _, r := range in.Live {
			h := p.Homes[r]
			at := slices.IndexFunc(live, func(o machine.Home) bool { return o.Class == h.Class && o.Physical == h.Physical })
			switch {
			case h.Spilled:
			case at < 0:
				live = append(live, h)
			default:
				live[at].Bytes = max(live[at].Bytes, h.Bytes)
			}
		}
	}
	slots := slices.Clone(live)
	for i := range slots {
		if slots[i].Spilled = true; slots[i].Class == machine.General {
			slots[i].Slot = slots[i].Physical - len(generalNames)
		} else {
			slots[i].Slot = p.WideSlots + wide
			wide++
		}
	}
	p.mark("pause")
	p.findScratch()
	for i := range live {
		p.move(slots[i], live[i])
	}
	p.emit("MOVQ " + paramNames[machine.Task] + ", AX")
	p.emit("MOVQ AX, 0(SP); VZEROUPPER; CALL ·" + p.Pause + "(SB); CMPB 8(SP), $0; JNE stop")
	p.findScratch()
	for i := range live {
		p.move(live[i], slots[i])
	}
	for i := range p.pauses {
		p.emit(fmt.Sprintf("CMPQ %d(SP), $%d; JEQ resume%[2]d", frameResume, i))
	}
	p.mark("stop")
	p.emit(fmt.Sprintf("MOVQ $%d, ret+16(FP); RET", abi.Stopped))
	return wide
}
