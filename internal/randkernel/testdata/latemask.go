// seed 94, axes 1, portable true

package main

import "github.com/volley-hpc/volley"

// More vectors and masks are live than there are registers, so a comparison of a spilled value might be made after that changes.
//
//volley:kernel
func sample(it volley.Item, w int, rowsInt32, outInt32 []int32) {
	v0 := rowsInt32[it.X+0]
	v1 := rowsInt32[it.X+1]
	v2 := rowsInt32[it.X+2]
	v3 := rowsInt32[it.X+3]
	v4 := rowsInt32[it.X+4]
	v5 := rowsInt32[it.X+5]
	v6 := rowsInt32[it.X+6]
	v7 := rowsInt32[it.X+7]
	v8 := rowsInt32[it.X+8]
	v9 := rowsInt32[it.X+9]
	v10 := rowsInt32[it.X+10]
	v11 := rowsInt32[it.X+11]
	v12 := rowsInt32[it.X+12]
	v13 := rowsInt32[it.X+13]
	v14 := rowsInt32[it.X+14]
	v15 := rowsInt32[it.X+15]
	v16 := rowsInt32[it.X+16]
	v17 := rowsInt32[it.X+17]
	v18 := rowsInt32[it.X+18]
	v19 := rowsInt32[it.X+19]
	v20 := rowsInt32[it.X+20]
	v21 := rowsInt32[it.X+21]
	v22 := rowsInt32[it.X+22]
	v23 := rowsInt32[it.X+23]
	v24 := rowsInt32[it.X+24]
	v25 := rowsInt32[it.X+25]
	v26 := rowsInt32[it.X+26]
	v27 := rowsInt32[it.X+27]
	v28 := rowsInt32[it.X+28]
	v29 := rowsInt32[it.X+29]
	v30 := rowsInt32[it.X+30]
	v31 := rowsInt32[it.X+31]
	v32 := rowsInt32[it.X+32]
	v33 := rowsInt32[it.X+33]
	v34 := rowsInt32[it.X+34]
	v35 := rowsInt32[it.X+35]
	v36 := rowsInt32[it.X+36]
	v37 := rowsInt32[it.X+37]
	v38 := rowsInt32[it.X+38]
	v39 := rowsInt32[it.X+39]
	v40 := rowsInt32[it.X+40]
	v41 := rowsInt32[it.X+41]
	for range w % 4 {
		v15 += v34 >> 3
		v22 += v13 >> 3
		v17 += v4
		m27 := v4 < v40
		v16 += v4 >> 3
		v19 += v25 >> 3
		v4 += v5
		if m27 {
			v36 ^= v0 + 1
		}
		v19 += v10
		m14 := v10 < v25
		v32 += v12
		m32 := v12 < v11
		v10 += v16
		if m14 {
			v34 ^= v27 + 1
		}
		if m14 {
			v26 ^= v13 + 2
		}
		if m14 {
			v10 ^= v6 + 3
		}
		v4 += v29 >> 3
		v6 += v18
		m7 := v18 < v27
		v24 += v15
		m30 := v15 < v16
		v36 += v37
		m9 := v37 < v28
		v26 += v33
		m19 := v33 < v1
		v25 += v3
		m29 := v3 < v36
		v25 += v1 >> 3
		v16 += v16
		m6 := v16 < v8
		if m19 {
			v20 ^= v16 + 1
		}
		if m19 {
			v24 ^= v14 + 2
		}
		v25 += v15
		m11 := v15 < v36
		v10 += v7
		m23 := v7 < v6
		v35 += v32
		m3 := v32 < v27
		v34 += v34
		m2 := v34 < v10
		v37 += v36
		m17 := v36 < v30
		v16 += v28
		v28 += v23
		m0 := v23 < v34
		v1 += v20
		m26 := v20 < v10
		v21 += v5 >> 3
		v14 += v22 >> 3
		v18 += v38 >> 3
		v22 += v38
		m28 := v38 < v11
		v26 += v17
		m15 := v17 < v15
		v0 += v29 >> 3
		if m6 {
			v25 ^= v14 + 1
		}
		v41 += v27
		m20 := v27 < v33
		v31 += v31 >> 3
		v30 += v36
		m18 := v36 < v0
		v36 += v8 >> 3
		v34 += v10 >> 3
		v36 += v9
		m12 := v9 < v39
		v17 += v32
		v17 += v15
		m21 := v15 < v12
		if m15 {
			v30 ^= v35 + 1
		}
		if m15 {
			v20 ^= v27 + 2
		}
		v6 += v28 >> 3
		v25 += v35
		m4 := v35 < v39
		v32 += v36 >> 3
		if m30 {
			v16 ^= v3 + 1
		}
		v7 += v19
		v18 += v36
		m5 := v36 < v9
		v35 += v13
		v14 += v21
		m31 := v21 < v8
		v39 += v4 >> 3
		v3 += v11 >> 3
		v36 += v2
		v28 += v6 >> 3
		v22 += v15
		m1 := v15 < v5
		v17 += v37
		m24 := v37 < v17
		v26 += v40
		m34 := v40 < v10
		v36 += v27
		if m5 {
			v18 ^= v22 + 1
		}
		if m5 {
			v7 ^= v24 + 2
		}
		if m5 {
			v29 ^= v19 + 3
		}
		v38 += v14 >> 3
		v1 += v25 >> 3
		if m4 {
			v19 ^= v0 + 1
		}
		if m4 {
			v9 ^= v8 + 2
		}
		if m32 {
			v40 ^= v39 + 1
		}
		if m32 {
			v6 ^= v10 + 2
		}
		v36 += v20
		v20 += v23
		v1 += v9
		m10 := v9 < v31
		if m9 {
			v21 ^= v24 + 1
		}
		v27 += v21
		v15 += v16
		v41 += v10
		m33 := v10 < v28
		if m20 {
			v6 ^= v25 + 1
		}
		v14 += v2
		m22 := v2 < v22
		v23 += v10 >> 3
		v12 += v20 >> 3
		v7 += v17 >> 3
		v35 += v4 >> 3
		v37 += v27
		if m23 {
			v16 ^= v14 + 1
		}
		if m23 {
			v7 ^= v22 + 2
		}
		if m23 {
			v24 ^= v22 + 3
		}
		if m1 {
			v21 ^= v15 + 1
		}
		v5 += v13 >> 3
		if m18 {
			v33 ^= v35 + 1
		}
		if m26 {
			v21 ^= v15 + 1
		}
		v21 += v8
		if m24 {
			v36 ^= v18 + 1
		}
		if m24 {
			v24 ^= v33 + 2
		}
		if m24 {
			v18 ^= v24 + 3
		}
		v15 += v14
		v9 += v25
		v40 += v16
		m8 := v16 < v22
		if m10 {
			v34 ^= v9 + 1
		}
		v23 += v33
		v32 += v12
		m13 := v12 < v0
		v24 += v17 >> 3
		v9 += v24
		v8 += v40 >> 3
		v20 += v29 >> 3
		v16 += v16
		m16 := v16 < v31
		v18 += v1
		m25 := v1 < v35
		if m31 {
			v22 ^= v13 + 1
		}
		v34 += v2
		v18 += v34
		v1 += v25
		if m8 {
			v21 ^= v14 + 1
		}
		if m8 {
			v5 ^= v17 + 2
		}
		if m8 {
			v27 ^= v16 + 3
		}
		if m25 {
			v27 ^= v23 + 1
		}
		if m25 {
			v17 ^= v39 + 2
		}
		if m25 {
			v13 ^= v35 + 3
		}
		if m29 {
			v39 ^= v26 + 1
		}
		if m29 {
			v24 ^= v40 + 2
		}
		if m29 {
			v18 ^= v31 + 3
		}
		v2 += v12 >> 3
		if m3 {
			v22 ^= v18 + 1
		}
		v41 += v38 >> 3
		if m12 {
			v2 ^= v41 + 1
		}
		if m12 {
			v41 ^= v13 + 2
		}
		if m7 {
			v29 ^= v9 + 1
		}
		if m7 {
			v38 ^= v4 + 2
		}
		if m7 {
			v11 ^= v3 + 3
		}
		if m11 {
			v28 ^= v13 + 1
		}
		v26 += v30 >> 3
		if m0 {
			v38 ^= v5 + 1
		}
		if m17 {
			v36 ^= v15 + 1
		}
		v33 += v8 >> 3
		if m17 {
			v29 ^= v6 + 2
		}
		if m17 {
			v24 ^= v22 + 3
		}
		v17 += v38 >> 3
		v37 += v18 >> 3
		v40 += v20 >> 3
		if m2 {
			v1 ^= v10 + 1
		}
		if m2 {
			v21 ^= v9 + 2
		}
		if m2 {
			v38 ^= v21 + 3
		}
		v27 += v31 >> 3
		v2 += v6
		v30 += v36 >> 3
		v40 += v15
		v10 += v18 >> 3
		if m22 {
			v36 ^= v30 + 1
		}
		v16 += v33
		v15 += v17
		v11 += v25 >> 3
		if m16 {
			v35 ^= v25 + 1
		}
		if m16 {
			v12 ^= v9 + 2
		}
		if m16 {
			v30 ^= v4 + 3
		}
		v9 += v31 >> 3
		if m21 {
			v23 ^= v39 + 1
		}
		if m21 {
			v6 ^= v21 + 2
		}
		v29 += v31 >> 3
		v13 += v5 >> 3
		if m28 {
			v33 ^= v36 + 1
		}
		if m13 {
			v12 ^= v34 + 1
		}
		if m13 {
			v4 ^= v34 + 2
		}
		if m34 {
			v8 ^= v4 + 1
		}
		v10 += v12
		if m33 {
			v29 ^= v12 + 1
		}
		if m33 {
			v30 ^= v3 + 2
		}
	}
	outInt32[it.X] = v0 ^ v1 ^ v2 ^ v3 ^ v4 ^ v5 ^ v6 ^ v7 ^ v8 ^ v9 ^ v10 ^ v11 ^ v12 ^ v13 ^ v14 ^ v15 ^ v16 ^ v17 ^ v18 ^ v19 ^ v20 ^ v21 ^ v22 ^ v23 ^ v24 ^ v25 ^ v26 ^ v27 ^ v28 ^ v29 ^ v30 ^ v31 ^ v32 ^ v33 ^ v34 ^ v35 ^ v36 ^ v37 ^ v38 ^ v39 ^ v40 ^ v41
}
