package arm64

import (
	"strconv"
	"strings"
)

// elementLetters are those of lanes of 1, 2, 4 and 8 bytes.
const elementLetters = "bhsd"

// An operand is a register or a number, in Arm's syntax.
type operand struct {
	vector bool
	number uint32 // of the register, or the immediate
	size   uint32 // the logarithm of the bytes in a lane, or in a general register
	full   uint32 // 1 for an arrangement of 16 bytes
	index  uint32 // of a single lane
}

// parseOperand reads the likes of v1.4s, v1.s[2], {v1.s}[2], w1, [x1] and #1.
func parseOperand(text string) operand {
	fields := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(".[]{}", r) })
	o := operand{vector: fields[0][0] == 'v', number: parseNumber(fields[0][1:]), size: 2}
	if fields[0][0] == 'x' {
		o.size = 3
	}
	if !o.vector {
		return o
	}
	count, letter := fields[1][:len(fields[1])-1], fields[1][len(fields[1])-1]
	o.size = uint32(strings.IndexByte(elementLetters, letter))
	if count == "" {
		o.index = parseNumber(fields[2])
	} else {
		o.full = parseNumber(count) << o.size / vectorBytes
	}
	return o
}

func parseNumber(text string) uint32 {
	n, err := strconv.ParseUint(text, 10, 8)
	if err != nil {
		panic("arm64: bad operand: " + err.Error())
	}
	return uint32(n)
}

// A format places operands in an instruction's fields.
type format func(o []operand) uint32

// registers fills the fields Rd, Rn and Rm, in that order, and the bit Q.
func registers(full uint32, o []operand) uint32 {
	bits := full << 30
	for i, r := range o {
		bits |= r.number << [...]int{0, 5, 16}[i]
	}
	return bits
}

func integer(o []operand) uint32 { return registers(o[0].full, o) | o[0].size<<22 }
func float(o []operand) uint32   { return registers(o[0].full, o) | (o[0].size-2)<<22 }

// long is for results with wider lanes than the sources'.
func long(o []operand) uint32      { return registers(o[1].full, o) | o[1].size<<22 }
func floatLong(o []operand) uint32 { return registers(o[1].full, o) | (o[1].size-1)<<22 }

// floatNarrow is for a result with narrower lanes than the source's.
func floatNarrow(o []operand) uint32 { return registers(o[0].full, o) | (o[0].size-1)<<22 }

func extendLanes(o []operand) uint32 { return registers(o[1].full, o) | 8<<o[1].size<<16 }
func shiftLeft(o []operand) uint32 {
	return registers(o[0].full, o[:2]) | (8<<o[0].size+o[2].number)<<16
}
func shiftRight(o []operand) uint32 {
	return registers(o[0].full, o[:2]) | (16<<o[0].size-o[2].number)<<16
}
func extract(o []operand) uint32 { return registers(o[0].full, o[:3]) | o[3].number<<11 }
func repeatByte(o []operand) uint32 {
	return registers(o[0].full, o[:1]) | o[1].number>>5<<16 | o[1].number&31<<5
}

// laneField holds a lane's size and index in one number.
func laneField(size, index uint32) uint32 { return (2*index + 1) << size << 16 }

func duplicate(o []operand) uint32 {
	bits := registers(o[0].full, o) | laneField(o[0].size, o[1].index)
	if !o[1].vector {
		bits |= 1 << 11
	}
	return bits
}

func laneToGeneral(o []operand) uint32 {
	return registers(o[0].size-2, o) | laneField(o[1].size, o[1].index)
}

func loadAllLanes(o []operand) uint32 { return registers(o[0].full, o) | o[0].size<<10 }

// accessLane spreads the lane's offset in bytes over the fields Q, S and size.
func accessLane(o []operand) uint32 {
	offset := o[0].index<<o[0].size | o[0].size/3
	return registers(offset>>3, o) | offset&7<<10 | min(o[0].size, 2)<<14
}

type encoding struct {
	opcode uint32
	format format
}

// encodings has the vector instructions, with their variable fields zero.
var encodings = map[string]encoding{
	"add": {0x0e208400, integer}, "sub": {0x2e208400, integer}, "mul": {0x0e209c00, integer}, "neg": {0x2e20b800, integer},
	"smax": {0x0e206400, integer}, "smin": {0x0e206c00, integer}, "umax": {0x2e206400, integer}, "umin": {0x2e206c00, integer},
	"addp": {0x0e20bc00, integer}, "umaxp": {0x2e20a400, integer},
	"saddl": {0x0e200000, long}, "uaddl": {0x2e200000, long}, "ssubl": {0x0e202000, long}, "usubl": {0x2e202000, long},
	"smull": {0x0e20c000, long}, "umull": {0x2e20c000, long},
	"saddlp": {0x0e202800, long}, "uaddlp": {0x2e202800, long},

	"cmeq": {0x2e208c00, integer}, "cmgt": {0x0e203400, integer}, "cmge": {0x0e203c00, integer},
	"cmhi": {0x2e203400, integer}, "cmhs": {0x2e203c00, integer},

	"and": {0x0e201c00, integer}, "bic": {0x0e601c00, integer}, "orr": {0x0ea01c00, integer}, "orn": {0x0ee01c00, integer},
	"eor": {0x2e201c00, integer}, "mvn": {0x2e205800, integer}, "cnt": {0x0e205800, integer}, "clz": {0x2e204800, integer},
	"bsl": {0x2e601c00, integer}, "bit": {0x2ea01c00, integer}, "bif": {0x2ee01c00, integer},

	"shl": {0x0f005400, shiftLeft}, "uqshl": {0x2f007400, shiftLeft},
	"sshr": {0x0f000400, shiftRight}, "ushr": {0x2f000400, shiftRight},
	"sshl": {0x0e204400, integer}, "ushl": {0x2e204400, integer},

	"fadd": {0x0e20d400, float}, "fsub": {0x0ea0d400, float}, "fmul": {0x2e20dc00, float}, "fdiv": {0x2e20fc00, float},
	"fmax": {0x0e20f400, float}, "fmin": {0x0ea0f400, float}, "fmla": {0x0e20cc00, float}, "fmls": {0x0ea0cc00, float},
	"fabs": {0x0ea0f800, float}, "fneg": {0x2ea0f800, float}, "fsqrt": {0x2ea1f800, float},
	"frsqrte": {0x2ea1d800, float}, "frsqrts": {0x0ea0fc00, float}, "fmulx": {0x0e20dc00, float},
	"frintn": {0x0e218800, float}, "frintm": {0x0e219800, float}, "frintp": {0x0ea18800, float}, "frintz": {0x0ea19800, float},
	"fcmeq": {0x0e20e400, float}, "fcmge": {0x2e20e400, float}, "fcmgt": {0x2ea0e400, float},

	"scvtf": {0x0e21d800, float}, "ucvtf": {0x2e21d800, float}, "fcvtzs": {0x0ea1b800, float}, "fcvtzu": {0x2ea1b800, float},
	"fcvtl": {0x0e217800, floatLong}, "fcvtn": {0x0e216800, floatNarrow},
	"sxtl": {0x0f00a400, extendLanes}, "uxtl": {0x2f00a400, extendLanes},
	"xtn": {0x0e212800, integer}, "sqxtn": {0x0e214800, integer}, "uqxtn": {0x2e214800, integer}, "sqxtun": {0x2e212800, integer},

	"zip1": {0x0e003800, integer}, "zip2": {0x0e007800, integer}, "uzp1": {0x0e001800, integer}, "uzp2": {0x0e005800, integer}, "ext": {0x2e000000, extract},
	"rev16": {0x0e201800, integer}, "rev32": {0x2e200800, integer}, "rev64": {0x0e200800, integer},
	"tbl": {0x0e000000, integer}, "tbx": {0x0e001000, integer},

	"movi": {0x0f00e400, repeatByte}, "dup": {0x0e000400, duplicate},
	"smov": {0x0e002c00, laneToGeneral}, "umov": {0x0e003c00, laneToGeneral},
	"ld1": {0x0d400000, accessLane}, "st1": {0x0d000000, accessLane}, "ld1r": {0x0d40c000, loadAllLanes},
}

// encode assembles a vector instruction.
func encode(text string) uint32 {
	name, rest, _ := strings.Cut(text, " ")
	e, ok := encodings[name]
	if !ok { // the form for upper halves differs only in its arrangement
		e, ok = encodings[strings.TrimSuffix(name, "2")]
	}
	if !ok {
		panic("arm64: cannot encode " + text)
	}
	operands := make([]operand, 0, 4)
	for field := range strings.SplitSeq(rest, ", ") {
		operands = append(operands, parseOperand(field))
	}
	return e.opcode | e.format(operands)
}
