package randkernel

import "encoding/binary"

// A rule is Go text with $holes, which expansion.fill explains. It applies where
// all that it needs holds.
//
// In a kernel, the item is at column x of w and row y of h, and is number i of n. The gap is from 1 to 5.
// The lengths of the slices are in roles.
type rule struct {
	weight int
	needs  facts
	text   string
}

// facts is a set of things that are true where a rule is expanded.
type facts uint

const (
	// Of the rule's type.
	integer facts = 1 << iota
	float
	number
	word // an integer that atomic operations take
	boolean
	scalar
	array
	composite
	declared // a variable of the type is in scope

	// Of the place.
	deep    // an expression may have operands
	nested  // a statement may have a body
	varying // values may depend on the item
	looping
	leaving  // it may return early
	together // every item of a work-group is here
	storing  // not in a helper, whose effects would have no defined order

	// Of the kernel.
	floats     // it has float types
	unportable // it may differ from the plain function
	faulty     // it may fault
)

var valueRules = []rule{
	{40, varying | declared, "$variable"},
	{6, scalar, "$arg"},
	{20, composite, "$members"},
	{3, deep | varying, "$call"},

	{2, number | varying, "$T(i)"},
	{2, number | varying, "$T(x)"},
	{1, number | varying, "$T(y)"},
	{1, number | varying, "$T(it.X)"},
	{1, number | varying, "$T(3*x - y + $small)"},
	{1, number, "$T(it.Size().X + len($in))"},
	{4, number | looping, "$T($counter)"},

	{20, scalar | varying, "$in[i]"},
	{3, scalar | varying, "$in[x]"},
	{2, scalar | varying, "$in[y]"},
	{2, scalar | varying, "$in[n-1-i]"},
	{1, scalar | varying, "$in[y*w+(w-1-x)]"},
	{1, scalar | varying, "$in[x*h+y]"},
	{1, scalar | varying, "$in[i/2]"},
	{1, scalar | varying, "$in[(i+$small)>>($small%4+3)]"},
	{1, scalar | varying, "$in[y/2*w+x/4]"},
	{1, number | varying, "($wide[(i+$small)/2*2] - $wide[(i+1)/4*2+1] + $wide[(i+1)/4*2] + $in[i/3])"},
	{1, number | varying, "($in[i/w] - $in[i%w] + $table[i%100])"},
	{1, scalar | varying, "$wide[(i/w+1)*w+i%w]"},
	{1, scalar | varying | faulty, "$in[(i+$small-1)/2*2+x&1]"},
	{1, scalar | varying, "$in[int32(y)*int32(w)+int32(x)]"},
	{1, scalar | varying, "$in[min(i+$small, len($in)-1)]"},
	{1, scalar | varying, "$in[min(max(y+$k-2, 0), h-1)*w+min(max(x+$k-2, 0), w-1)]"},
	{1, scalar | varying, "$in[(i+$k)%n]"},
	{1, scalar | varying, "$table[(i+$small)%200]"},
	{1, scalar | varying, "$in[(y+h-1)%h*w+(x+w-1)%w]"},
	{1, scalar | varying, "$in[permInt32[i]]"},
	{3, scalar | varying, "$wide[i+$k]"},
	{1, scalar | varying, "$wide[2*i+$k]"},
	{2, scalar | varying, "$rows[gap*i+$small]"},
	{1, scalar | varying, "$wide[3*i+$small]"},
	{1, scalar | varying, "$wide[4*(n-i)+$small]"},
	{1, scalar | varying, "$wide[uint32(i)*4+$small]"},
	{1, scalar | varying, "$table[i&255]"},
	{1, scalar | varying, "$table[uint8(i)+$small]"},
	{5, scalar | varying | looping, "$panel[$k*w+x]"},
	{5, scalar | varying | looping, "$panel[y*9+$k]"},
	{2, scalar, "$table[$k]"},
	{2, scalar | deep, "$table[uint8($integer)]"},
	{1, scalar | deep, "$table[$integer&15]"},
	{1, scalar | deep, "$in[uint32($integer)%uint32(n)]"},
	{1, scalar | deep | varying, "$wide[i+int($integer&7)]"},
	{1, scalar | deep, "$table[$integer&63+$small]"},
	{1, scalar | deep, "$table[len($table)-10+int(uint8($integer)%10)]"},
	{1, scalar | varying, "$rows[i*(w&31)/8+$small]"},
	{1, scalar | varying, "$in[y*w+int(float32(x)*0.7)]"},
	{1, scalar | deep | floats | unportable, "$in[min(max(int($float), 0), h-1)*w+min(max(int($float), 0), w-1)]"},
	{2, number | varying, "($rows[$stride*i+$field] - $rows[$stride*i+$field] + $rows[$stride*i+$field])"},
	{2, number | varying, "($rows[len($rows)-1-$stride*(n-1-i)] - $rows[len($rows)-1-$stride*(n-1-i)-$field])"},
	{1, number | varying, "($T(rowsUint8[3*i]) + $T(rowsUint8[3*i+2]) - $T(rowsUint8[3*i+1]))"},
	{1, number | varying, "($T(rowsInt8[$stride*i+$field]) - $T(rowsInt8[$stride*i+$field]) + $T(rowsUint16[$stride*i+$field]))"},
	{1, number | varying, "($rows[$stride*(n-1-i)+$field] - $rows[$stride*(n-1-i)+$field] + $rows[$stride*(n-1-i)+$field])"},
	{1, integer | varying, "$T(uint32(rowsUint8[$stride*i+$field]) | uint32(rowsUint8[$stride*i+$field])<<8 | uint32(rowsUint8[$stride*i+$field])<<24)"},
	{2, integer | varying, "$T(binary.$ending(rowsUint8[$stride*i+$field:]))"},
	{1, integer | deep, "$T(binary.$ending(rowsUint8[$integer&15:]))"},
	{1, integer | looping, "$T(binary.$ending(rowsUint8[2*$k+$small:]))"},
	{2, scalar | varying | storing, "$out"},
	{2, scalar | varying | faulty, "$in[i+$small-2]"},
	{2, scalar | deep | faulty, "$table[uint16($integer)%257]"},
	{1, scalar | deep | faulty, "$table[$integer]"},

	{16, number | deep, "($value + $operand)"},
	{6, number | deep, "($value - $operand)"},
	{4, number | deep, "($operand - $value)"},
	{12, number | deep, "$T($value * $operand)"},
	{6, number | deep, "($value / $divisor)"},
	{3, number | deep, "(-$value)"},
	{4, number | deep, "min($value, $operand)"},
	{4, number | deep, "max($operand, $value)"},
	{2, number | deep, "min(max($value, $constant), $constant)"},
	{16, number | deep, "$T($integer)"},
	{2, number | deep, "$T((int(uint8($integer)) + 2*int(uint8($integer)) + $small) / ($small + 1))"},
	{2, number | deep, "$T(int32(int8($integer)) * int32(int16($integer)) >> $small)"},
	{2, number | deep, "$T($T(int8($integer)) * $T(int16($integer)))"},
	{1, number | deep, "$T(min(max(int(int16($integer))-int(uint8($integer)), 0), 255))"},

	{2, number | deep | varying, "$T(min(max(int(inUint8[i])*(w-40)>>4+int(inInt8[i])-h, -$small), 120+$small))"},
	{1, number | deep | varying, "$T(max(int(inInt16[i])*int($uniformInteger)+int($uniformInteger), int($uniformInteger)))"},
	{1, integer | deep, "$T(int16(max(min(int32($integer)>>$small, 32767), -32768)))"},
	{1, integer | deep, "$T(uint16(min(max(int32($integer)>>12, $small), 65535)))"},
	{1, integer | deep, "$T(int8(max(min(int16($integer), 127), -127)))"},
	{1, integer | deep, "$T(sampleByte(int32(int16($integer)) >> $small))"},
	{1, integer | deep | varying, "$T(3*int(wideUint8[i]) - 6*int(wideUint8[i+1]) + 3*int(wideUint8[i+2]) + 4*int(inInt8[i]) - $small*int(wideUint8[i+3]))"},
	{1, integer | deep | varying, "($wide[i]*2 + $wide[i+1]*$small - $value + $wide[i+2]*2 + $in[i]*5)"},
	{1, integer | deep, "$T(bits.OnesCount64(uint64($value)) + bits.Len32(uint32($integer)))"},
	{1, integer | deep, "$T(bits.RotateLeft32(uint32($value), int($integer)))"},
	{2, integer | deep, "$T(bits.Len64(uint64($integer)>>$count) - bits.LeadingZeros32(uint32($value)>>$count) + bits.Len(uint(uint16($integer))+$small))"},
	{1, integer | deep, "$T(bits.TrailingZeros64(uint64($value)<<$count) + bits.TrailingZeros16(uint16($integer)) - bits.LeadingZeros8(uint8($integer)))"},
	{1, integer | deep, "$T(bits.OnesCount8(uint8($value)) + bits.OnesCount16(uint16($integer)) - bits.OnesCount32(uint32($integer)))"},
	{1, integer | deep, "$T(bits.RotateLeft32(uint32($value), $count) ^ uint32(bits.RotateLeft64(uint64($integer), -$count)))"},
	{2, integer | deep, "($value / ($arg | 1))"},
	{2, integer | deep, "($value % ($arg | 1))"},
	{1, integer | deep | varying, "$T(int(uint8($integer))%w + i/w - int(int16($integer))/h)"},
	{5, integer | deep, "($value & $operand)"},
	{3, integer | deep, "($value | $operand)"},
	{5, integer | deep, "($value ^ $operand)"},
	{2, integer | deep, "($operand &^ $value)"},
	{2, integer | deep, "(^$value)"},
	{5, integer | deep, "($value % $divisor)"},
	{2, integer | deep, "($operand / ($value | 1))"},
	{2, integer | deep, "($operand % ($value | 1))"},
	{1, integer | deep, "($value / ($uniform | 1))"},
	{4, integer | deep, "($value << $count)"},
	{6, integer | deep, "($value >> $count)"},
	{2, integer | deep, "($operand << $shift)"},
	{3, integer | deep, "($operand >> $shift)"},
	{3, integer | deep | faulty, "($operand / $value)"},
	{3, integer | deep | faulty, "($operand % $value)"},
	{2, integer | deep | faulty, "($operand >> $integer)"},
	{4, integer | deep | floats, "$T(sampleFit(float64($float), $limits))"},
	{2, integer | deep | floats, "$T(float32(uint8($integer)) * 0.49)"},
	{10, integer | deep | floats | unportable, "$T($float)"},

	{3, integer | deep | floats | unportable, "$T(min(max($float, -$small), 1)*($small*40) + 0.5)"},
	{2, integer | deep | floats | unportable, "$T(math.Round(float64(max(-1, min($float, $small)) * 511)))"},
	{2, integer | deep | floats | unportable, "$T(math.Sqrt(min(math.Abs(float64($float)), 1e3*$small))*255 - 9)"},
	{2, integer | deep | floats | unportable, "$T(math.Max(0, math.Min(300, math.Round(float64($float)))))"},
	{3, integer | deep | floats | unportable, "$T(min(max($float, 0), 1000*$small+0.5))"},
	{2, integer | deep | floats | unportable, "$T(sampleLevel(float32($float)))"},
	{2, float | deep, "$T(float64(float32($value))*float64(float32($float)) - float64(float32($float))*float64(float32($value)))"},
	{2, integer | deep, "($value&$operand ^ ^$in[$k&0]&$operand | $arg&^$value)"},
	{2, integer | deep | floats | unportable, "$T(min(max(int($float), -$small), 200))"},
	{2, integer | deep | floats, "$T(int(float32(uint8($integer))/255*100) - int(float64(int8($integer))/($small+3)))"},
	{1, number | deep, "$T([6]int{3, w, 4, h, $small, 9}[uint8($integer)%6])"},
	{2, float | deep, "$T(max(math.Abs(float64(float32($value))), 0.5) / float64(float32($float)))"},
	{8, float | deep, "$T($float)"},
	{4, float | deep, "($operand / $value)"},
	{3, float | deep, "$T(math.Abs(float64($value)))"},
	{3, float | deep, "$T(math.Sqrt(float64($value)))"},
	{2, float | deep, "(1 / $T(math.Sqrt(math.Abs(float64($value)))))"},
	{4, float | deep, "$T(math.$rounding(float64($value)))"},
	{8, float | deep | unportable, "($value * $operand)"},
	{6, float | deep | unportable, "($value*$operand + $operand)"},
	{3, float | deep | unportable, "($value*$operand - $operand)"},
	{3, float | deep | unportable, "($operand - $value*$operand)"},

	{90, boolean | deep, "($other $compare $otherOperand)"},
	{20, boolean | deep, "($integer&3 $compare 1)"},
	{20, boolean | deep, "($value && $value)"},
	{20, boolean | deep, "($value || $value)"},
	{8, boolean | deep, "(!$value)"},
	{4, boolean | deep, "($value != $value)"},
	{4, boolean | deep, "($value == $operand)"},
	{6, boolean | varying, "(x $compare $small)"},
	{4, boolean | varying, "(x+$small $compare w)"},
	{4, boolean | varying, "(y $compare $small)"},
	{4, boolean | varying, "(i%3 == 0)"},
	{2, boolean | varying, "(y%2 == 0)"},
	{8, boolean | varying | looping, "(x+1 $compare int($counter))"},
	{4, boolean | varying, "(x > 0 && y > 0 && x < w-1 && y < h-1)"},
}

// shiftRules give a count that is not negative.
var shiftRules = []rule{
	{2, 0, "($integer & 7)"},
	{2, 0, "($integer & 127)"},
	{2, 0, "uint8($uniformInteger)"},
	{1, 0, "uint64($integer)"},
}

// boundRules give an int from 0 to 7, so that loop counters stay within 0 to 8.
var boundRules = []rule{
	{4, 0, "$small"},
	{4, 0, "int($uniformInteger & 7)"},
	{4, 0, "int($integer & 7)"},
	{2, 0, "min(n, 7)"},
	{1, 0, "min(x, 7)"},
	{1, 0, "(y & 7)"},
}

var declarationRules = []rule{
	{8, 0, "$name := $value\n$declare"},
	{2, scalar, "$name := $uniform\n$declare"},
	{2, scalar, "$name := $constant\n$declare"},
	{1, 0, "var $name $T\n$declare"},
}

var statementRules = []rule{
	{14, 0, "$declaration"},
	{12, declared, "$variable = $value"},
	{2, declared, "$variable, $variable = $variable, $variable"},
	{12, declared | number, "$variable += $operand"},
	{3, declared | number, "$variable -= $value"},
	{3, declared | number, "$variable++"},
	{1, declared | number, "$variable = $variable + $value - $variable"},
	{3, declared | number, "if $name := $value; $name > $variable {\n$variable = $name\n}"},
	{4, declared | integer, "$variable ^= $value"},
	{2, declared | integer, "if $name := $value; $name != 0 {\n$variable = $operand / $name\n}"},
	{5, declared | float | unportable, "$variable += $value * $value"},
	{2, declared | scalar, "if i+$small+1 < len($in) {\n$variable = $in[i+1]\n}"},
	{2, declared | scalar, "{\n$name := x + $k - 2\nif $name < 0 {\n$name = 0\n} else if $name >= w {\n$name = w - 1\n}\n$variable = $in[y*w+$name]\n}"},
	{4, declared | number, "for $name := range min(n, 9) {\n$variable += $T($panel[y*9+$name] * $panel[$name*w+x])\n}"},
	{4, declared | number, "for $name := $k; $name < min(n, 9); $name++ {\n$variable += $T($panel[y*9+$name] * $panel[x*9+$name])\n}"},
	{2, declared | scalar, "if x > 0 && y+1 < h {\n$variable = $in[i+w-1]\n}"},
	{2, declared | scalar, "if $name := int($integer); $name >= 0 && $name < len($in) {\n$variable = $in[$name]\n}"},
	{2, declared | number, "switch $integer >> 2 {\ncase 0:\n$variable = $arg\ncase 1, 9:\n$variable = 5\ncase 2:\n$variable = $uniform\ncase 5:\n$variable = $constant\ndefault:\n$variable = $arg\n}"},
	{3, declared | number, "if $variable = $value; $variable < $small {\n$variable = $small\n} else if $variable > 7 {\n$variable = 7\n}"},
	{2, declared | integer, "if $name := $value; 3 <= $name && $name <= $small*15 {\n$variable = $name - 3\n}"},
	{2, declared | number, "{\n$name := 0\nfor j := -(h & 1); j <= h&1; j++ {\nfor k := range w % 9 {\n$name += int(rowsInt8[i+j+k+1]) * 3\n}\n}\n$variable += $T($name / w)\n}"},
	{2, declared | number, "if $variable = $value; $variable < 0 {\n$variable = -$variable\n}"},
	{2, declared | number, "if $name := $value; $name >= 0 {\n$variable = $name\n} else {\n$variable = -$name\n}"},
	{2, declared | number, "{\n$name := int(uint32($integer)%uint32(n)) * $stride\n$variable += $rows[$name+$field] - $rows[$name+$field] + $rows[$name+$field]\n}"},
	{1, declared | number, "{\n$name := (y*w + int(float32(x)*0.9)) * 4\n$variable += $rows[$name] - $rows[$name+3] + $rows[$name+1]\n}"},
	{1, declared | number | faulty, "{\n$name := len($rows) - int(uint8($integer))\n$variable += $rows[$name-$field] - $rows[$name-$field]\n}"},
	{3, declared | number, "for $name := range w % 21 {\n$variable += $T($rows[i*(w%21)+$name] * $table[$name])\n}"},
	{1, declared | integer, "for $name, e := range rowsInt8[i:][:min(n, 150)] {\n$variable += $T(e) * $T(tableInt8[$name])\n}"},
	{1, declared | number, "for _, e := range $rows[i*$stride : (i+1)*$stride] {\nif e > $arg {\n$variable++\n}\n}"},
	{1, declared | number, "for _, e := range $rows[i*$stride : (i+1)*$stride] {\nif e == $arg {\nbreak\n}\n$variable -= e\n}"},
	{2, declared | number, "for _, e := range $rows[3*i : 3*i+int($integer&31)] {\n$variable += e\n}"},
	{2, declared | number, "for $name, end := int32(i), int32(i)+int32($integer&31); $name < end; $name++ {\n$variable += $rows[$name]\n}"},
	{1, declared | number | faulty, "for $name, end := n-int($integer&15), n-13+int($integer&15); $name < end; $name++ {\n$variable += $in[$name]\n}"},
	{1, declared | number, "for $name := 0; ; $name++ {\n$variable += $rows[len($rows)-1-w%21-20*(n-1-i)+$name]\n" +
		"if $name >= w%21 {\nbreak\n}\n$variable -= $rows[len($rows)-w%21-20*(n-1-i)+$name]\n}"},
	{30, declared | number, "{\n$idiom\n}"},
	{9, declared | array, "for $name := range $array {\n$array[$name] += $element\n}"},
	{9, declared | array, "$array[$integer&1] = $array[$k&1] + $element"},

	{2, declared | number, "{\nvar $name [70]$T\nfor k := range $bound + 60 {\n$name[k] = $variable + $T(k)\n}\n" +
		"if $bool {\n$name[$integer&63] += $value\n$name[$k] = $operand\n}\n$variable = $name[$integer&63] - $name[$k]\n}"},

	{30, together | declared | number, "$share[place] = $value\nit.Barrier()\n$variable += $share[(place*$small+$small)%$items]\nit.Barrier()"},
	{30, together | declared | number, "$variable -= $share[(place+$small)%$items]\nit.Barrier()\n$share[place] = $value\nit.Barrier()"},
	{10, together | declared | number, "if place < $small {\n$share[place] = $value\n}\nit.Barrier()\nif $bool {\n$variable = $share[$small]\n}\nit.Barrier()"},
	{10, together | declared | word, "vatomic.Add(&$share[$integer&7], $value)\nit.Barrier()\n$variable ^= $share[place&7]\nit.Barrier()"},
	{6, together | declared | number, "for $name := n - $items + place; $name < n; $name++ {\nif $variable > $arg {\n$variable += $in[$name]\n}\n}"},
	{6, together | declared | number, "for $name := range place {\nif $variable < $arg {\n$variable += $in[place-1-$name]\n}\n}"},
	{15, together | nested, "for range int($uniformInteger & 3) {\n$phases}"},
	{8, together | nested, "if $uniformBool {\n$phases} else {\n$phases}"},
	{20, together | declared | number, "{\nvar $name [20]$T\n$name[place&3] = $value\n$name[$integer&15] += $operand\nit.Barrier()\n$variable += $name[(place+$small)&3] - $name[place&3]\n}"},
	{5, together | declared | number, "$variable += $T(it.Local().X + 3*it.Group().X - it.Local().Y*it.Group().Y)"},

	{2, storing | number, "$fields[2*i], $fields[2*i+1] = $operand, $value"},
	{1, storing | number, "$fields[3*i+2], $fields[3*i], $fields[3*i+1] = $value, $operand, $operand"},
	{2, storing | number, "$fields[4*i], $fields[4*i+1], $fields[4*i+2], $fields[4*i+3] = $value, $operand, $operand, $operand"},
	{1, storing | number, "$fields[3*(n-1-i)+2], $fields[3*(n-1-i)], $fields[3*(n-1-i)+1] = $value, $operand, $operand"},
	{1, storing | declared | number, "for k := range $stride {\n$outrows[$stride*(n-1-i)+k] = $variable - $T(k)\n}"},
	{2, storing | scalar, "if $bool {\nif $bool {\n$fields[2*i], $fields[2*i+1] = $value, $operand\n} else {\n$fields[2*i] = $value\n}\n} else {\n$fields[2*i] = $operand\n}"},
	{2, storing | declared | number, "for k := range $stride {\n$outrows[$stride*i+k] = $variable + $T(k)\n}"},
	{1, storing | number, "for k := range $stride {\n$outrows[$stride*i+k] = $rows[$stride*i+k] - $arg\n}"},
	{2, storing | number, "$outrows[$stride*i+$field] -= $value\n$outrows[$stride*i+$field] = $outrows[$stride*i+$field] + $arg\n" +
		"if $bool {\n$outrows[$stride*i+$field] = $value\n$outrows[$stride*i+$field] = -$outrows[$stride*i+$field]\n}"},
	{2, storing | declared | number, "for k := range w % 21 {\n$outrows[i*(w%21)+k] = $rows[i*(w%21)+k] + $variable\n}"},
	{1, storing | declared | number, "for k := range 20 - w%7 {\n$variable += $outrows[20*i+k]\n$outrows[20*i+k] = $arg\n}"},
	{1, storing | number, "copy($outrows[20*i:][:20], $rows[i:][:w%21])\ncopy($outrows[20*i+$small:20*i+20], $outrows[20*i+$small:20*i+20])"},
	{2, storing | scalar, "if $bool {\n$fields[i] = $value\n} else {\n$fields[i] = $operand\n}"},
	{2, storing | number | leaving, "if $bool {\n$fields[2*i], $fields[2*i+1] = $value, $operand\n$return\n}\n$fields[2*i], $fields[2*i+1] = $operand, $value"},
	{2, storing | number, "switch $integer & 3 {\ncase 1:\nfor k := range $bound {\nif k == x&7 {\nbreak\n}\n}\n$fields[i] = $value\ncase 2:\n$fields[i] = $operand\ndefault:\n$fields[i] = $arg\n}"},
	{2, storing | number, "$fields[4*i], $fields[4*i+1], $fields[4*i+2], $fields[4*i+3] = $rows[4*i+2], $rows[4*i+1], $rows[4*i+$small&3], $rows[4*i+3]"},
	{1, storing | integer, "for k := range w % 21 {\n$bins[k] += $rows[i*(w%21)+k] ^ $arg\n}"},
	{1, storing | declared | word, "{\n$name := $value\n$variable = vatomic.Max(&$out, $name)\n}"},
	{1, storing | declared | word, "{\n$name := $value\n$variable = vatomic.Add(&$out, $name)\n}"},
	{12, storing | scalar, "$out = $operand"},
	{1, storing | scalar, "$scatter[permInt32[i]] = $operand"},
	{4, storing | number, "$out += $value"},
	{3, storing | float | unportable, "$out += $value * $value"},
	{1, storing | integer, "$sums[x] = $value + $sums[x] - $operand"},
	{1, storing | integer, "$bins[uint8($integer)]++"},
	{1, storing | integer, "$bins[$integer&3] -= $value"},
	{1, storing | integer, "$bins[$k] += $operand"},
	{1, storing | integer, "$flags[$integer&15] |= $value"},
	{1, storing | integer, "$peaks[x&7] = max($peaks[x&7], $value)"},
	{1, storing | integer, "$sums[x] += $value"},
	{2, storing | integer, "for k := range min(n, 9) {\n$cells[y*w+x] += $panel[y*9+k] * $panel[x*9+k]\n}"},
	{1, storing | integer, "for k := range w % 4 {\n$cells[y*(w-h%2)+x] += $operand ^ $T(k)\n}"},
	{1, storing | integer, "for range w % 5 {\n$cells[x*h+y] += $value\n}"},
	{1, storing | integer, "$sums[y] += $value"},

	{8, nested, "if $bool {\n$block}"},
	{6, nested, "if $bool {\n$block} else {\n$block}"},
	{2, nested, "if $uniformBool {\n$block} else {\n$block}"},
	{2, nested, "if $bool {\n$block} else if $bool {\n$block} else {\n$block}"},
	{2, nested, "switch $integer & 7 {\ncase 0, 5:\n$block case 1:\n$block fallthrough\ncase 2:\n$block}"},
	{2, nested, "switch {\ncase $bool:\n$block default:\nif $bool {\nbreak\n}\n$block case $bool:\n$block}"},
	{2, leaving, "if $bool && $bool {\n$return\n}"},
	{1, nested | leaving, "if $bool {\n$block $return\n}"},
	{3, faulty, "if $bool && $bool && $bool {\npanic(\"100% wrong\")\n}"},
	{8, looping, "if $bool {\n$jump\n}"},
	{4, looping | nested, "if $bool {\n$block $jump\n}"},

	{5, nested, "$label for $name := range $bound {\n$body}"},
	{3, nested, "$label for $name := $C(0); $name < $C($bound); $name++ {\n$body}"},
	{2, nested, "$label for $name := $C($bound); $name <= $C($bound); $name += 2 {\n$body}"},
	{2, nested, "$label for $name := $C($bound); $name > 0; $name-- {\n$body}"},
	{1, nested, "$label for $name := $bound; $name >= 0; $name -= 3 {\n$body}"},
	{2, nested, "$label for $name := $C(0); $name < 8 && $bool; $name++ {\n$body}"},
	{1, nested, "$label for $name := $C(1); ; $name *= 2 {\nif $name > $C($bound) {\nbreak\n}\n$body}"},
	{2, declared | number, "for $name := max(i-$bound, 0); $name < min(i+$bound, n); $name++ {\n$variable += $in[$name]\n}"},
	{1, declared | number, "for _, $name := range $table {\n$variable = max($variable, $name) - $arg\n}"},
}

var resultRules = []rule{
	{1, 0, "$value"},
	{4, declared | number, "$variable + $value"},
	{1, integer, "$T(uint8($integer))"},
	{1, integer, "$T(int8($integer)) * $T(int8($integer))"},
	{1, integer, "$T(int16($integer)) * $T(int16($integer))"},
}

// outputRules give an element that belongs to this item alone, provided that
// each slice is used with only one of them.
var outputRules = []rule{
	{12, 0, "out$id[i]"},
	{2, 0, "out$id[n-1-i]"},
	{1, 0, "out$id[x*h+y]"},
	{1, 0, "out$id[int32(y)*int32(w)+int32(x)]"},
	{2, integer, "out$id[permInt32[i]]"}, // for floats, += would be an accumulation, in any order
	{1, 0, "outwide$id[i+3]"},
	{1, 0, "outwide$id[2*i+$small&1]"},
	{1, 0, "outwide$id[3*i+$small%3]"},
	{1, 0, "outwide$id[4*i+$k&3]"},
	{1, 0, "outwide$id[$small%3*n+i]"},
}

// reductionRules give the argument of reduce=, and any function that it names.
var reductionRules = []rule{
	{6, number, "sum"},
	{6, composite, "sum"},
	{1, number, "min"},
	{1, number, "max"},
	{2, number, "argmin"},
	{2, number, "argmax"},
	{1, integer, "sampleJoin\nfunc sampleJoin(a, b $T) $T { return a ^ b }"},
	{1, integer, "sampleJoin\nfunc sampleJoin(a, b $T) $T { return a*b + a + b }"},
	{1, float, "sampleJoin\nfunc sampleJoin(a, b $T) $T { return a + b }"},
	{3, array, "sampleJoin\nfunc sampleJoin(a, b $T) $T {\na[0] = min(a[0], b[0])\nfor k := 1; k < len(a); k++ {\na[k] += b[k]\n}\nreturn a\n}"},
}

// fit keeps a conversion to an integer within what Go defines.
const fit = `func sampleFit(v, low, high float64) float64 {
	if v > low && v < high {
		return v
	}
	return 7
}`

// clampByte is a clamp as image code writes it.
const clampByte = `func sampleByte(v int32) uint8 {
	if v < 0 {
		return 0
	}
	if v > 255 {
		return 255
	}
	return uint8(v)
}`

// clampFloat is the same for a float.
const clampFloat = `func sampleLevel(v float32) float32 {
	if v < 0 {
		v = 0
	}
	if v > 300 {
		v = 300
	}
	return v
}`

// digit is a parser's function of a letter.
const digit = `func sampleDigit(c uint8) int {
switch {
case '0' <= c && c <= '9':
return int(c - '0')
case 'a' <= c && c <= 'z':
return int(c-'a') + 10
case c == '+' || c == 1:
return 62
}
return -1
}`

// taps is a table that nothing changes.
const taps = `var sampleTaps = [3]struct {
	at     int
	weight uint8
}{{2, 1}, {0, 0}, {7, 6}}`

// levels is a package variable that is indexed by data. The interpreter has it from levelBytes.
const levels = `var sampleLevels = func() (levels [300]int32) {
for k := range levels {
levels[k] = int32(k*k) * -1640531527
}
return levels
}()`

func levelBytes() (bytes []byte) {
	for k := range int32(300) {
		bytes = binary.LittleEndian.AppendUint32(bytes, uint32(k*k*-1640531527))
	}
	return bytes
}
