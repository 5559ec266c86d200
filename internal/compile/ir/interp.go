package ir

import (
	"encoding/binary"
	"fmt"
)

// A Machine interprets functions, one item at a time. It panics on an access
// outside a buffer, which correct IR never makes.
type Machine struct {
	Scalars            []uint64 // canonical bits
	Buffers            []Memory
	Item, Size, Origin [3]int64
	Group              [3]int // as in Kernel
	// OnAccess, if set, sees each access with its index.
	OnAccess func(access *Node, index int64)
	// OnBarrier must return once the rest of the group has reached the Barrier.
	OnBarrier func()

	values []uint64 // by node ID
	moved  []uint64 // what the latest terminator passes
}

// Memory is the contents of a buffer. The caller supplies Local and Private ones too.
type Memory struct {
	Bytes    []byte // little-endian, up to the capacity
	Len, Cap int64  // in elements
}

// A Fault is a Check that failed.
type Fault struct {
	Site     int
	Operands [2]int64
}

func (f *Fault) Error() string { return fmt.Sprintf("fault at site %d with %v", f.Site, f.Operands) }

// Run calls f and returns its results, or the fault that ended it.
func (m *Machine) Run(f *Func, params ...uint64) ([]uint64, *Fault) {
	m.setAll(f.Params, params)
	exit := m.run(f.Body)
	m.pass(exit.Args)
	if exit.Op == Check {
		fault := &Fault{Site: int(exit.Imm)}
		for i, v := range m.moved[1:] {
			fault.Operands[i] = int64(v)
		}
		return nil, fault
	}
	return append([]uint64(nil), m.moved...), nil
}

// run executes body and returns the terminator, or the failed Check, that left it.
func (m *Machine) run(body []*Node) *Node {
	for _, n := range body {
		switch {
		case n.Op.IsPure():
			var args [3]uint64
			for i, arg := range n.Args {
				args[i] = m.get(arg)
			}
			m.set(n, Eval(n.Op, n.Type, n.Args[len(n.Args)-1].Type, args[0], args[1], args[2]))
		case n.Op.IsAccess():
			m.access(n)
		case n.Op == Fence:
		case n.Op == Barrier:
			m.OnBarrier()
		case n.Op == Check:
			if m.get(n.Args[0]) == 0 {
				return n
			}
		case n.Op.IsConstruct():
			exit := m.construct(n)
			if exit.Target != n {
				return exit
			}
			m.setAll(n.Results, m.pass(exit.Args))
		case n.Op == Unreachable:
			panic("ir: reached unreachable")
		default:
			return n
		}
	}
	panic("ir: body without a terminator")
}

func (m *Machine) construct(n *Node) *Node {
	switch {
	case n.Op == Loop:
		for from := n; ; {
			m.setAll(n.Params, m.pass(from.Args))
			if from = m.run(n.Body); from.Op != Continue {
				return from
			}
		}
	case n.Op == Each:
		var exit *Node
		for i := range n.Args[0].Imm * n.Args[1].Imm * n.Args[2].Imm {
			for axis, param := range n.Params {
				m.set(param, i%n.Args[axis].Imm)
				i /= n.Args[axis].Imm
			}
			if exit = m.run(n.Body); exit.Op == Check {
				break
			}
		}
		return exit
	case n.Op == If && m.get(n.Args[0]) == 0:
		return m.run(n.Else)
	}
	return m.run(n.Body)
}

func (m *Machine) access(n *Node) {
	t, index := n.Accessed(), int64(m.get(n.Args[0]))
	if m.OnAccess != nil {
		m.OnAccess(n, index)
	}
	memory, size := m.Buffers[n.Imm].Bytes, int64(t.Size())
	if index < 0 || index >= int64(len(memory))/size {
		panic(fmt.Sprintf("ir: %v at index %d is outside buffer %d", n.Op, index, n.Imm))
	}
	cell := memory[index*size:][:size]
	var word [8]byte
	copy(word[:], cell)
	v := Canonical(t, binary.LittleEndian.Uint64(word[:]))
	if n.Type != Void {
		m.set(n, v)
	}
	switch {
	case n.Op == Load, n.Combine == Load, n.Combine == Eq && v != m.get(n.Args[1]):
		return
	case n.Op == Store, n.Combine == Store, n.Combine == Eq:
		v = m.get(Last(n.Args))
	case n.Combine == FMA:
		v = Eval(FMA, t, t, m.get(n.Args[1]), m.get(n.Args[2]), v)
	default:
		v = Eval(n.Combine, t, t, v, m.get(n.Args[1]), 0)
	}
	binary.LittleEndian.PutUint64(word[:], v)
	copy(cell, word[:])
}

func (m *Machine) get(n *Node) uint64 {
	switch n.Op {
	case Const:
		return n.Imm
	case Arg:
		return m.Scalars[n.Imm]
	case Len:
		return uint64(m.Buffers[n.Imm].Len)
	case Cap:
		return uint64(m.Buffers[n.Imm].Cap)
	case Item:
		return uint64(m.Item[n.Imm])
	case Size:
		return uint64(m.Size[n.Imm])
	case Origin:
		return uint64(m.Origin[n.Imm])
	case InGroup:
		return uint64((m.Item[n.Imm] - m.Origin[n.Imm]) % int64(max(m.Group[n.Imm], 1)))
	case Group:
		return uint64((m.Item[n.Imm] - m.Origin[n.Imm]) / int64(max(m.Group[n.Imm], 1)))
	}
	return m.values[n.ID]
}

func (m *Machine) set(n *Node, v uint64) {
	if missing := n.ID + 1 - len(m.values); missing > 0 {
		m.values = append(m.values, make([]uint64, missing)...)
	}
	m.values[n.ID] = v
}

func (m *Machine) setAll(nodes []*Node, values []uint64) {
	for i, n := range nodes {
		m.set(n, values[i])
	}
}

func (m *Machine) pass(args []*Node) []uint64 {
	m.moved = m.moved[:0]
	for _, arg := range args {
		m.moved = append(m.moved, m.get(arg))
	}
	return m.moved
}
