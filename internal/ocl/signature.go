package ocl

import (
	"fmt"
	"strings"

	"github.com/volley-hpc/volley/driver"
)

// The properties that describe kernels and their parameters, and some of their values.
const (
	programKernelNames  = 0x1168
	kernelLocalMemory   = 0x11B2
	parameterSpace      = 0x1196
	parameterType       = 0x1198
	parameterQualifiers = 0x1199
	parameterName       = 0x119A

	spaceGlobal    = 0x119B
	spaceLocal     = 0x119C
	spaceConstant  = 0x119D
	spacePrivate   = 0x119E
	qualifierConst = 1 << 0
	qualifierPipe  = 1 << 3
)

// A Signature is what a kernel declares.
type Signature struct {
	Parameters  []Parameter
	Group       [3]int // zero unless it requires one
	LocalMemory int    // in bytes, apart from its parameters'
}

// A Parameter is one of a kernel's.
type Parameter struct {
	Name, Type string
	Space      Space
	ReadOnly   bool
}

// Space is where a parameter's data lies.
type Space int

// The spaces.
const (
	Opaque Space = iota // an image, a sampler, a pipe or a queue
	Private
	Global
	Local
)

// Signatures describes, by name, the kernels of a program that was built with devbinary.ArgumentInfo.
func Signatures(built driver.Program) (map[string]Signature, error) {
	p := built.(*program)
	signatures := map[string]Signature{}
	for name := range strings.FieldsFuncSeq(p.session.text(getProgramInfo, p.id, programKernelNames), func(r rune) bool { return r == ';' }) {
		f, err := p.Function(name)
		if err != nil {
			return nil, err
		}
		k := f.(*kernel)
		if k.describe.Do(func() { k.signature, k.undescribed = k.readSignature() }); k.undescribed != nil {
			return nil, k.undescribed
		}
		signatures[name] = k.signature
	}
	return signatures, nil
}

// readSignature must come before any launch, as arguments add to the local memory.
func (k *kernel) readSignature() (Signature, error) {
	s := k.session
	signature := Signature{Group: k.required, LocalMemory: int(number[uint64](s.binding, getKernelWorkGroupInfo, k.id, s.device.id, kernelLocalMemory))}
	for i := range uintptr(len(k.values)) {
		space := number[uint32](s.binding, getKernelArgInfo, k.id, i, parameterSpace)
		qualifiers := number[uint64](s.binding, getKernelArgInfo, k.id, i, parameterQualifiers)
		p := Parameter{
			Name:     s.text(getKernelArgInfo, k.id, i, parameterName),
			Type:     s.text(getKernelArgInfo, k.id, i, parameterType),
			ReadOnly: space == spaceConstant || qualifiers&qualifierConst != 0,
		}
		isPointer := strings.HasSuffix(p.Type, "*")
		switch {
		case space == 0:
			return Signature{}, fmt.Errorf("%s does not describe the parameters of %s", s.Info.Selector, k.name)
		case qualifiers&qualifierPipe != 0, p.Type == "sampler_t", p.Type == "queue_t":
		case space == spacePrivate && !strings.HasPrefix(p.Type, "image"):
			p.Space = Private
		case space == spaceLocal:
			p.Space = Local
		case isPointer && (space == spaceGlobal || space == spaceConstant):
			p.Space = Global
		}
		signature.Parameters = append(signature.Parameters, p)
	}
	return signature, nil
}
