package meaning

import (
	"encoding/binary"

	"github.com/volley-hpc/volley/internal/compile/frontend/testdata/meaning/other"
)

// Variables points to each package variable that a kernel reads.
var Variables = map[string]any{
	"gain": &gain, "weights": &weights, "squares": &squares, "offsets": &offsets, "origin": &origin,
	"Scale": &other.Scale, "LittleEndian": &binary.LittleEndian,
}

// Functions holds each kernel under its launcher's name, less the suffix.
var Functions = map[string]any{
	"branches":             branches,
	"loops":                loops,
	"labels":               labels,
	"switches":             switches,
	"assignments":          assignments,
	"panics":               panics,
	"messages":             messages,
	"jumps":                jumps,
	"iterators":            iterators,
	"structs":              structs,
	"arrays":               arrays,
	"slicing":              slicing,
	"chosenBuffers":        chosenBuffers,
	"nilSlices":            nilSlices,
	"largeArrays":          largeArrays,
	"largeValues":          largeValues,
	"largeFields":          largeFields,
	"largeArguments":       largeArguments,
	"largeLiterals":        largeLiterals,
	"atomics":              atomics,
	"namedElements":        namedElements,
	"copies":               copies,
	"pointers":             pointers,
	"functions":            functions,
	"generics":             generics,
	"texts":                texts,
	"packageVariables":     packageVariables,
	"standardLibrary":      standardLibrary,
	"hiddenTables":         hiddenTables,
	"compositions":         compositions,
	"cornersInt16":         corners[int16],
	"integersInt8":         integers[int8],
	"integersLevel":        integers[level],
	"integersInt32":        integers[int32],
	"integersInt":          integers[int],
	"integersUint8":        integers[uint8],
	"integersUint16":       integers[uint16],
	"integersUint32":       integers[uint32],
	"integersUint64":       integers[uint64],
	"integersUintptr":      integers[uintptr],
	"shiftsInt8":           shifts[int8],
	"shiftsUint8":          shifts[uint8],
	"shiftsInt32":          shifts[int32],
	"shiftsUint32":         shifts[uint32],
	"shiftsInt":            shifts[int],
	"shiftsUint64":         shifts[uint64],
	"conversionsInt8":      conversions[int8],
	"conversionsUint8":     conversions[uint8],
	"conversionsLevel":     conversions[level],
	"conversionsUint32":    conversions[uint32],
	"conversionsInt":       conversions[int],
	"conversionsUint64":    conversions[uint64],
	"floatsFloat32":        floats[float32],
	"floatsFloat64":        floats[float64],
	"constants":            constants,
	"mathFunctionsFloat32": mathFunctions[float32],
	"mathFunctionsFloat64": mathFunctions[float64],
	"exactMath":            exactMath,
	"bitFunctions":         bitFunctions,
	"complexNumbers":       complexNumbers,
	"complexQuotients":     complexQuotients,
}
