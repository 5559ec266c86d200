package cu

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/devbinary"
	"github.com/volley-hpc/volley/internal/dynlib"
)

const functionMaxThreads = 0

type module struct {
	session *session
	id      uintptr
	image   []byte
}

func (s *session) compile(source driver.Source) (devbinary.Program, error) {
	image, err := s.device.compiler.compile(source, s.device.target, s.Info.Selector)
	if err != nil {
		return nil, err
	}
	return s.load(image)
}

func (s *session) load(image []byte) (devbinary.Program, error) {
	m := &module{session: s, image: append(slices.Clip(image), 0)} // PTX ends with a NUL
	err := s.within(func() (err error) {
		dynlib.KeepSignals(func() {
			err = libcuda.moduleLoadData.call(uintptr(unsafe.Pointer(&m.id)), uintptr(unsafe.Pointer(&m.image[0])))
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	s.modules.Add(m)
	return m, nil
}

func (m *module) Binary() ([]byte, error) { return m.image[:len(m.image)-1], nil }

type kernel struct {
	id       uintptr
	maxGroup int32
}

func (k *kernel) MaxGroup() int { return int(k.maxGroup) }

func (m *module) Function(name string) (driver.Function, error) {
	k := new(kernel)
	err := m.session.within(func() (err error) {
		if err := libcuda.moduleGetFunction.call(uintptr(unsafe.Pointer(&k.id)), m.id, uintptr(unsafe.Pointer(dynlib.CString(name)))); err != nil {
			return fmt.Errorf("the program has no kernel %q: %w", name, err)
		}
		k.maxGroup, err = get[int32](libcuda.funcGetAttribute, functionMaxThreads, k.id)
		return err
	})
	if err != nil {
		return nil, err
	}
	return k, nil
}
