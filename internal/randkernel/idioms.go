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
	{3, 0, "top, low := $variable, $in[i]\nfor _, e := range $rows[i:][:min(n, 150)] {\ntop, low = max(top, e), min(e, low)\n}\n$variable = top - low"},
	{4, 0, "for _, e := range $rows[i*(w%21):][:w%21] {\nif e $compare $variable {\n$variable = e\n}\n}"},
	{2, 0, "top, count := $in[i], 0\nfor _, e := range $rows[i:][:min(n, 70)] {\nif e = min(e, -e); e > top {\ntop = e\n}\nif e < $arg {\ncount++\n}\n}\n$variable = top * $T(count|1)"},
	{2, 0, "every, some := $C(-1&127), $C($small)\nfor k := range min(n, 150) {\nif every &= $C(rowsInt8[i+k] | 61); k&3 != 1 {\nsome ^= $C(rowsInt16[i+k])\n}\n}\n$variable += $T(every - some)"},
	{3, 0, "for _, e := range $rows[len($rows)-int($integer&31):] {\n$variable = $variable/2 + e\n}"},
	{2, 0, "for k, e := range $rows[int(uint8($integer))%(n+1):][:int($integer&31)] {\nif e $compare $arg && k > $small {\nbreak\n}\n$variable -= e\nif $bool {\n$variable += $rows[k]\n}\n}"},
	{3, 0, "j := len($rows) - 3*(1+int($integer&7))\n$variable += $rows[j] - $rows[j+1] + $rows[j+2]"},
	{2, 0, "if j := int(permInt32[i]) * $stride; $bool {\nr := [$small%2*3 + 16]$T($rows[j:])\n$variable += r[0] - r[$small] + r[len(r)-1] - r[9]\n}"},
	{2, 0, "r := [7]$T($rows[7*int(permInt32[i]):])\n$variable += r[0] - r[1] + r[2] - r[$small%7] + r[6]"},
	{2, 0, "j := 4 * (x*h + y)\n$variable += $T(rowsUint8[j]) - $T(rowsUint8[j+3]) + $T(rowsInt16[j+$small&3]) - $T(rowsInt16[j]) + $in[x*h+h-1-y]"},
	{1, 0, "j := 2 * (x*h + h - 1 - y)\n$variable += $rows[j+1] - $rows[j+$small&1]"},
	{2, 0, "for k, tap := range sampleTaps {\n$variable += $T($rows[i+tap.at+k] * $T(tap.weight))\n}"},
	{3, 0, "sum := $C($small)\nfor k := range 8 {\nd := $C(int(rowsUint8[8*i+k]) - int(rowsUint8[$stride*(n-1-i)+k+$small]))\nif d < 0 {\nd = -d\n}\nsum += d\n}\n$variable += $T(sum)"},
	{3, 0, "j, sum := 4*($small%4+1)*i, $C($integer)\nfor k := range 8 {\nsum += $C(rowsInt8[j+k]) * $C(tableUint8[k+$small]&31-9)\n}\n$variable += $T(sum >> 2)"},
	{2, 0, "j, sum := 16*int(permInt32[i]), 0\nfor k := range 12 {\nsum += int(min(rowsInt8[j+k], rowsInt8[4*i+k])) * (int(rowsUint8[j+k]^uint8(k)) - $small&1*128)\n}\n$variable += $T(sum)"},
	{2, 0, "a, b := int(rowsInt16[i]), int(rowsInt16[i+$small])\nc, d := int32(rowsInt8[i]), int32(rowsInt8[2*i])\n$variable += $T(max(a-b, -(a-b))) + $T(max(c-d, -(c-d)))"},
	{3, 0, "for b := $rows[i:][:int($integer&15)]; len(b) $compare $small && len(b) > 2; b = b[2+$small&1:] {\n$variable += b[2] - b[0] + b[1:][1]\nif len(b) <= 4 {\nbreak\n}\n}"},
	{2, faulty, "b := $rows[i:][:w%21]\nif len(b) $compare $small {\n$variable += b[$small] - b[$small:][$small&3]\n}"},
	{2, 0, "if v := $C($integer); v $compare $small && uint8(v-$small) $compare $small {\n$variable++\nif v-$small $compare $small || uint64(v) $compare $small {\n$variable += 2\n}\n}"},
	{4, 0, "for j := range h%7 + w%3 {\nsum := $T($small)\nfor k := range w % 21 {\nsum += $T($rows[i*(w%21)+k] * $table[j*(w%21)+k])\n}\nif sum $compare $variable {\n$variable = sum - $T(j)\n}\n}"},
	{2, 0, "for j := range h % 11 {\ntop := $arg\nfor t := range int(rowsUint8[i] & 3) {\nsum := $T(t)\nfor k, e := range $rows[(i+t)%n*(w%21):][:w%21] {\nsum += $T(e * $table[j*h%99+k])\n}\ntop = max(top, sum)\n}\n$variable += top\n}"},
	{3, 0, "p, q, row := $variable, $arg, $rows[i*(w%21):][:w%21]\nfor k, e := range row {\np += $T(e * $table[k])\n}\nr := $operand\nfor k := range row {\nq = q/2 - $T(row[k]*r)\n}\n$variable = p - q"},
	{2, faulty, "p, q := $variable, $arg\nfor k := range w % 21 {\np += $table[int(rowsUint8[20*i+k])+$small&1]\n}\nfor k := range w % 21 {\nq -= $T($rows[20*i+k] * $table[int(rowsUint8[k])+$small&1])\n}\n$variable = p - q"},
	{3, storing, "for j := range h % 11 {\nvar sum $T\nfor k := range w % 21 {\nsum += $T($rows[i*(w%21)+k] * $table[j+k])\n}\n$outrows[20*i+j] = sum\n}"},
	{3, storing, "for k := range w % 19 {\n$outrows[20*i+k+1] = $outrows[20*i+k]/2 + $rows[i+k] - $rows[$stride*i]\nif $bool {\n$variable += $outrows[20*i+k]\n}\n}"},
	{2, storing, "for k := 1; k < min(w%5, 4); k++ {\nv := $outrows[20*i+(k-1)*(h%3)]\n$outrows[20*i+k*(h%3)] = v + $operand\n$variable -= v\n}"},
	{3, 0, "var row [22]$T\nfor j := range h%3 + 1 {\ncorner := row[0]\nrow[0] = $rows[i+j]\nfor k := range w % 21 {\ncorner, row[k+1] = row[k+1], min(corner, row[k])+$rows[$stride*i+$small]\n}\n}\n$variable += row[w%21]"},
	{3, storing, "for k := rowsInt8[i] & 3; k < rowsInt8[i+1]&15; k++ {\n$outrows[20*i+int(k)] = $rows[int(permInt32[i])+int(k)] - $in[permInt32[i]]\n}"},
	{3, storing, "$outrows[20*i] = $arg\nfor j := range int(rowsUint8[i] & 3) {\nfor k := range w % 21 {\n$outrows[20*i+k] += $table[rowsUint8[i+j]] - $rows[int(permInt32[(i+j)%n])*$stride+k]\n}\n}"},
	{3, storing | faulty, "$outrows[20*i] = $arg\nfor k := range int($integer & 15) {\n$outrows[20*i+k] = $table[int(rowsUint8[i])+k-$small] - $in[int(permInt32[i])+$small&1]\n}"},
	{2, faulty, "for k := range int($integer & 15) {\n$variable += $table[int(rowsUint8[i]):k+200][0] - $table[int(rowsUint8[x])+$small&1] - $rows[k]\n}"},
	{3, 0, "at := i\nfor range w % 5 {\nif $in[at] $compare $variable {\nat = int(permInt32[at])\n} else {\nat = int(permInt32[x])\n}\n}\n$variable += $T(at)"},
	{3, faulty, "p, q := int(rowsUint8[i])+$small&1, int(rowsInt8[i]|1)&255\nif $in[i] $compare $arg {\n$variable = $table[p] - $arg\n} else {\n$variable = $table[q] - $variable\n}"},
	{3, 0, "p, q, j, v := $in[i], $in[x], int(rowsUint8[i]>>1), $arg\nif p $compare v {\nif q < p {\nv = $table[j+1]\n} else {\nv = $table[j+2]\n}\n" +
		"} else {\nif q < p {\nv = $table[j+3]\n} else {\nv = $table[j+$small]\n}\n}\n$variable -= v"},
	{3, 0, "p, q, j, v := $in[i], $in[x], int(rowsUint8[i]>>1), $arg\nswitch {\ncase p < v && q < v:\nv = $table[j+1]\ncase p < v:\nv = $table[j+2]\n" +
		"case q < v:\nv = $table[j+3]\ndefault:\nv = $table[j+$small]\n}\n$variable -= v"},
	{3, 0, "for k := w % 21; k > 0; k -= $small&3 + 1 {\n$variable = $variable/2 + $rows[i*(w%21)+k-1]\n}"},
	{3, 0, "k, row := $small, $rows[i:][:int($integer&31)]\nfor ; k+2 < len(row); k += $small&1 + 2 {\n$variable += row[k] - row[k:][2]\n}\n$variable += $T(k)"},
	{2, faulty, "for k := int(rowsUint8[i]); k <= int(rowsUint8[i])+w%9; k += $small&1 + 1 {\n$variable += $table[k] - $rows[k/2]\n}"},
	{2, 0, "for k, top := 1<<63-9, 1<<63-2-x&3; k <= top; k++ {\n$variable += $table[k&255]\n}"},
	{2, faulty, "at, step := int(rowsUint8[i]), w%7-3\nfor range h % 9 {\n$variable -= $table[at]\nat += step\n}\n$variable += $T(at)"},
	{3, storing, "for j := range w % 21 {\nsum := $arg\nfor d := range h%4 + $small&1 {\nsum += $T($table[d] * $rows[20*i+j+d*($small&1)])\n}\n$outrows[20*i+j] = sum\n}"},
	{3, storing, "for j := range w % 21 {\ntop := $table[j]\nfor _, e := range $rows[i:][:int(rowsUint8[i]&15)] {\ntop = max(top, e-$table[j+$small])\n}\n$outrows[20*i+j] += top\n}"},
	{2, storing, "for j := range w % 21 {\nv, k := $rows[20*i+j], 0\nfor ; k < j&7 && v $compare $arg; k++ {\nv = v/2 - $rows[20*i+j-k]\n}\n$outrows[20*i+j] = v + $T(k)\n}"},
	{2, storing, "for j := range w % 19 {\nsum := $T(j)\nfor d := j; d < w%19; d++ {\nsum -= $rows[len($rows)-1-w%19+d]\n}\nfor d := range h % 3 {\nsum += $outrows[20*i+j+d]\n}\n$outrows[20*i+j] = sum\n}"},
	{2, 0, "count := 0\nfor j := range min(n, 70) {\nvar sum $T\nfor d := range h % 4 {\nsum += $rows[i+j+d]\n}\nif sum $compare $arg {\ncount++\n}\n}\n$variable += $T(count)"},
	{3, 0, "sum := $C($small)\nfor k := range 8 {\nd := $C(rowsUint8[8*i+k]) - $C(rowsUint8[4*(n-1-i)+k+$small])\nsum += d * d\n}\n$variable += $T(sum)"},
	{2, 0, "sum := $C($small)\nfor k := range 12 {\na, b := $C(rowsInt8[16*i+k]), $C(rowsInt8[4*i+k]|$small&1)\nsum += a*a - b*$C(rowsUint8[4*i+k]) + (a-b)*(a-b)\n}\n$variable += $T(sum)"},
	{4, storing, "var sums [$stride]$T\nfor j := range int(rowsUint8[i] & 7) {\nfor k := range sums {\nsums[k] += $T($rows[int(permInt32[(i+j)%n])*$stride+k] * $table[j])\n}\n}\n" +
		"for k, sum := range sums {\n$outrows[$stride*i+k] = max(sum, $arg)\n}\n$variable -= sums[$field]"},
	{3, faulty, "var tops [16]$T\nfor j := range int(rowsUint8[i] & 3) {\nfor k := range tops {\ntops[k] = max(tops[k], $table[int(rowsUint8[i+j])/2*2+k-$small]-$T(k))\n}\n}\n" +
		"for _, top := range tops {\n$variable = $variable/2 + top\n}"},
	{3, storing, "for k := range $stride {\n$outrows[$stride*i+k] = $rows[int(permInt32[i])+k+$small] - $outrows[$stride*i+k]\n}"},
	{3, 0, "var votes [16]$C\nfor _, e := range rowsInt16[i:][:int(rowsUint8[i]&15)] {\nfor k := range votes {\nif uint16(e)>>k&1 == $small&1 {\nvotes[k]++\n} else {\nvotes[k] -= 2\n}\n}\n}\n" +
		"for k, vote := range votes {\n$variable += $T(vote << k)\n}"},
	{3, 0, "v, low, high := uint32($integer), uint8(0), uint16(0)\nfor k := range 8 {\nlow |= uint8(v>>(3*k+$small&7)&1) << k\nhigh |= uint16(v>>(4*k)&3) << (14 - 2*k)\n}\n$variable += $T(low) - $T(high)"},
	{2, 0, "if uint64($integer)>>uint8(w+$small)&1 != $small&1 {\n$variable++\n}"},
	{2, 0, "for k := range int(rowsUint8[i] & 15) {\nif rowsUint8[i+k] == $small+1 || rowsInt8[i+k] == -1 {\n$variable += $rows[i+k]\nif $bool {\nbreak\n}\n}\n}"},
	{4, 0, "var set, odd uint64\nfor k, e := range $rows[i:][:32] {\nswitch {\ncase e $compare $arg:\nset |= 1 << k\ncase e == $small:\nodd |= uint64(rowsUint8[i+k]&1) << k\n}\n}\n$variable += $T(set>>$small) - $T(odd%251)"},
	{3, 0, "set, count := uint16($small), 0\nfor k := $small & 3; k < w%33; k++ {\nif $rows[i+k] $compare $table[k] {\nset |= 1 << k\n} else if $bool {\ncount++\n}\n}\n$variable += $T(set) + $T(count)"},
	{4, 0, "at, row := -1, $rows[20*i:][:min(32+w%40, len($rows)-20*i)]\nfor k, e := range row {\nif e $compare $arg && rowsUint8[k] < 40 {\nat = k\nbreak\n}\n}\n$variable += $T(at)"},
	{3, 0, "k, row := $small, rowsUint8[20*i:][:min(int(rowsUint8[i]), len(rowsUint8)-20*i)]\nfor k < len(row) && row[k] > $small+3 {\nk++\n}\n$variable += $T(k)"},
	{3, storing | integer, "if $bool {\n$flags[x/8%16] |= 1 << (x % 8)\n}\n$flags[x>>6&15] |= $T(rowsUint8[i]&1) << (x & 63)"},
	{2, storing | integer, "if $bool {\n$sums[x/32] += $small\n}\nif $bool {\n$peaks[y&7] = max($peaks[y&7], $value)\n}"},
	{3, storing | integer, "for k, e := range $rows[20*i:][:min(w%99, len($rows)-20*i)] {\nif e $compare $arg {\n$flags[x&7+k/32] |= 1 << (k % 32)\n}\n}"},
	{3, storing | integer, "for k := range 16 {\n$bins[int(rowsUint8[i]&7)*16+k] += $rows[16*i+k]\n}\n$sums[y] += $arg"},
	{2, 0, "j := int(permInt32[i]) * 3\n$variable += $T(rowsUint8[j]) - $T(rowsUint8[j+1]) + $T(rowsUint8[j+$small%3])"},
	{2, 0, "codes := [8]$T{1, 7, 6, $arg, 4, 3, 2, $small}\n$variable += codes[$integer&7]"},
	{2, 0, "if v := $in[i]; v != $variable {\n$variable = v\n}"},
	{3, storing, "$outrows[$stride*i] = $rows[i+1] - $rows[i]\nif $bool {\n$outrows[$stride*i+$field] = $rows[i+1] + $outrows[$stride*i]\n}\n$variable += $rows[i] - $outrows[$stride*i+$field]"},
	{3, storing, "v := $outrows[20*i+$small]\nfor k := range w % 5 {\n$outrows[20*i+k*(h%3)] = $outrows[20*i+$small] + $in[i]\n}\n$variable += v - $outrows[20*i+$small] + $in[i]"},
	{3, storing, "for k := w%21 - 1; k >= 0; k-- {\n$outrows[20*i+k] = $rows[20*i+k] - $outrows[20*i+k]\n}"},
	{3, storing, "from, to := $rows[20*i:][:w%21], $outrows[20*i:][:20]\nfor k := 0; k+1 < len(from); k += 2 {\nto[k], to[k+1] = from[k+1]-to[k+1], from[k]\n}"},
	{3, storing, "at := 20 * i\nfor k := 0; k < w%21/2*4; k += 4 {\n$outrows[at+$small&1] = $table[rowsUint8[i+k/4]] - $outrows[at]\nat += 2\n}"},
	{2, storing, "for k := 0; k < w%17; k += 2 {\n$outrows[20*i+k+2] = $outrows[20*i+k+$small&3] + $arg\n}"},
	{3, storing | integer, "j := int($integer&63) + $small\n$bins[j] += $value\n$bins[j+1] -= $operand\nif $small < 5 {\n$bins[j+2] += $in[i]\n$bins[j+3]++\n}"},
	{1, storing | integer | faulty, "j := int(uint8($integer))\n$bins[j] += $value\n$bins[j+1] += $operand"},
	{3, storing | integer, "v := uint64($integer) << $small\n$fields[4*i], $fields[4*i+1], $fields[4*i+2], $fields[4*i+3] = $T(v>>24), $T(v>>16), $T(v>>($small*8)), $T(v)"},
	{2, storing, "for k := range w % 9 {\n$outrows[$stride*i] = $outrows[$stride*i]/2 + $rows[i+k]\n}"},
	{2, storing, "$outrows[$stride*i] = $arg\nfor j := range $bound {\nfor k := range h % 5 {\nif $rows[i+j+k] $compare $outrows[$stride*i] {\n" +
		"$outrows[$stride*i] = $rows[i+k]\n$outrows[$stride*i+1] = $T(j)\nbreak\n}\n}\n}"},
	{1, storing, "for k := range $bound {\nif $bool {\n$outrows[$stride*i+$field] = $operand\n" +
		"}\n$outrows[$stride*i+k%$stride] = $outrows[$stride*i+$field] - $arg\n}"},
}
