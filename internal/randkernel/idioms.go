package randkernel

// idiomRules are loops and indexes as Go programs often have them, for which the compiler has passes that chance would seldom reach.
var idiomRules = []rule{
	{3, 0, "least, at := 1<<62, -1\nfor k := range w % 9 {\nif d := int(rowsInt8[i+k]) * int(int8($integer)); d < least {\n" +
		"least, at = d, k\n}\n}\n$variable += $T(least>>3 ^ at)"},
	{2, 0, "most := -1 << 63\nfor j := range h & 3 {\nfor k := range $bound {\nif most = max(most, int(rowsInt16[i+j+k])); most $compare int($integer) {\n" +
		"break\n}\n}\n}\nif most != -1<<63 {\n$variable += $T(most)\n}"},
	{2, 0, "run, best := $small, 0\nfor k := range w % 21 {\nrun = max(run+int(rowsInt8[i+k]), -$small)\n" +
		"best = max(best, run)\n}\n$variable += $T(best - run)"},
	{2, 0, "run := $C($small)\nfor k := range w % 21 {\nif run -= $C(rowsInt8[i+k]); $bool {\n" +
		"run = $C(uint8($integer))\n}\n}\n$variable += $T(run >> 2)"},
	{2, 0, "state := $C(uint8($integer))\nfor k := range w % 21 {\nstate = (state*7 + $C(rowsUint8[i+k])) >> ($small&3 + 1)\n" +
		"}\n$variable += $T(state / 3)"},
	{2, 0, "p, q := 0, int(int16($integer))\nfor k := range w % 21 {\np, q = q, (p*31+q+int(rowsInt8[i+k]))%(1000*$small+7)\n" +
		"}\n$variable += $T(p)"},
	{2, 0, "for v := int($integer); v != 0; v /= 10 {\n$variable += $T(v % 10)\n}"},
	{1, 0, "p, q := int($integer), int(inInt64[i])\nfor q != 0 {\np, q = q, p%q\n}\n$variable += $T(p)"},
	{2, 0, "v := int(inInt64[i]) - $small\n$variable += $T(v/60%24 + v/(w+$small) - v/-4)"},
	{1, 0, "v := int(uint32($integer))>>$small + 1\nroot := v\nfor next := (v + 1) / 2; next < root; next = (root + v/root) / 2 {\n" +
		"root = next\n}\n$variable += $T(root)"},
	{1, 0, "lo, hi := 0, n\nfor lo < hi {\nif mid := int(uint(lo+hi) >> 1); $in[mid] < $variable {\n" +
		"lo = mid + 1\n} else {\nhi = mid\n}\n}\n$variable += $T(lo)"},
	{1, 0, "lo, hi := i, n-1\nfor lo <= hi {\nif mid := lo + (hi-lo)/2; $in[mid] < $arg {\n" +
		"lo = mid + 1\n} else {\nhi = mid - 1\n}\n}\n$variable += $T(hi)"},
	{2, 0, "k := 0\nfor k < w%21 && $rows[len($rows)-w%21-20*(n-1-i)+k] $compare $arg {\nk++\n}\n$variable += $T(k)"},
	{1, 0, "for k := $bound; ; k-- {\nif k < 0 || $rows[i+k] $compare $variable || $bool {\nbreak\n}\n$variable -= $rows[i+k]\n}"},
	{2, 0, "for k := range w % 21 {\nif $rows[len($rows)-w%21-(n-1-i)+k] $compare $arg {\n$variable += $T(k)\nbreak\n}\n}"},
	{2, 0, "best := $small & 1\nfor k := range w % 21 {\nif $rows[$stride*i+k] $compare $rows[$stride*i+best] {\n" +
		"best = k\n}\n}\n$variable += $T(best)"},
	{1, 0, "best := n + 99\nif w&1 == 0 {\nbest = 0\n}\nfor k := range (w + 1) & 1 * h {\n" +
		"if $in[best*w+x] < $in[k*w+x] {\nbest = k\n}\n}\n$variable += $T(best)"},
	{2, 0, "var tally [20]int\nfor k := range w%9 + 12 {\ntally[rowsUint8[i+k]&15] += int(rowsInt8[k])\ntally[k&15] = max(tally[k&15], tally[19-k&3]) + tally[k&15]\n" +
		"}\n$variable += $T(tally[$integer&15])"},
	{1, 0, "v := [5]$T{$operand, $operand, $arg, $in[i], $variable}\nfor j := 1; j < 5; j++ {\nfor k := j; k > 0 && v[k] < v[k-1]; k-- {\n" +
		"v[k], v[k-1] = v[k-1], v[k]\n}\n}\n$variable = v[$small%5]"},
	{2, 0, "for s := $C(1); s <= $small; s *= 2 {\nfor l, r := int(s), $small; l < r; l, r = l+1, r-1 {\n$variable += $rows[i+l] - $rows[r]\n}\n}"},
	{2, 0, "for k := max(i-$small, 0); k <= min(i+w%5, n-1); k++ {\n$variable += $in[k]\n}"},
	{1, 0, "for k := x + w%7; k > x-$small; k -= 2 {\n$variable += $rows[k+8]\n}"},
	{1, 0, "for k := max(x-len($in)+9, 0); k <= min(x, h%9); k++ {\n$variable += $table[k] - $rows[x-k]\n}"},
	{2, 0, "$variable += $in[y*w+(x+$small-3)&(w-1)] - $rows[(x+$small+505)&511%len($rows)]"},
	{2, 0, "$variable += $rows[i>>7] - $table[i&127] + $rows[i/128*(w%21)]"},
	{1, 0, "for k, j := 0, x; k < w%4; k, j = k+1, j+1 {\nif j >= x+$small {\nbreak\n}\n$variable += $table[256-w%4+k]\n}"},
	{2, storing, "for k := range w % 9 {\n$outrows[$stride*i] = $outrows[$stride*i]/2 + $rows[i+k]\n}"},
	{2, storing, "$outrows[$stride*i] = $arg\nfor j := range $bound {\nfor k := range h % 5 {\nif $rows[i+j+k] $compare $outrows[$stride*i] {\n" +
		"$outrows[$stride*i] = $rows[i+k]\n$outrows[$stride*i+1] = $T(j)\nbreak\n}\n}\n}"},
	{1, storing, "for k := range $bound {\nif $bool {\n$outrows[$stride*i+$field] = $operand\n" +
		"}\n$outrows[$stride*i+k%$stride] = $outrows[$stride*i+$field] - $arg\n}"},
}
