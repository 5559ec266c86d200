package fabric

// An idle sender merges some chunks itself. Were it only to copy them, the receiver would still have to fetch each from the sender's cache.

// That pays from minSharedMerge up where all three buffers lie in segments, and otherwise from minCopiedMerge.
const minSharedMerge, minCopiedMerge = 64 << 10, 2 << 20

// An operand is the With of a receiver's Merge, as the sender finds it.
type operand struct {
	at        location
	peerFirst bool
}

// appendTo uses the form of an offer.
func (o operand) appendTo(b []byte) []byte {
	form := offer{at: o.at}
	if o.peerFirst {
		form.id = 1
	}
	return form.appendTo(b)
}

func parseOperand(b []byte) operand {
	if len(b) != offerSize {
		return operand{}
	}
	form := parseOffer(b)
	return operand{form.at, form.id == 1}
}

// canShareMerge also asks that chunks hold whole units, and that merging one again does no harm, as it must if a copy fails.
func (l *link) canShareMerge(r *Request) bool {
	if r.Merge == nil || !r.Spare || r.Received < minSharedMerge || r.Unit == 0 || bulkAlign%r.Unit != 0 {
		return false
	}
	return r.Received >= minCopiedMerge || r.offer.at.offset != 0 && l.locate(r.Data).offset != 0 && l.locate(r.Merge.With).offset != 0
}

// mergeChunk merges a claimed chunk into its place, and reports whether it could. Outside segments it works on a copy of the operand.
func (l *link) mergeChunk(r *Request, offset int, chunk []byte) (merged bool) {
	d, segments := l.near, &l.e.segments
	m := Merge{Combiner: r.Merge.Combiner, PeerFirst: d.operand.peerFirst}
	segments.visit(l.peer, d.target, len(r.Data), func(dst []byte) {
		merged = segments.visit(l.peer, d.operand.at, len(r.Data), func(with []byte) {
			m.Apply(dst[offset:][:len(chunk)], with[offset:][:len(chunk)], chunk)
		})
	})
	if merged {
		return true
	}
	total := l.e.bounceBuffer(len(chunk))
	if readProcess(d.pid, uintptr(d.operand.at.address)+uintptr(offset), total) != nil {
		return false
	}
	m.Apply(total, total, chunk)
	return l.putChunk(r, offset, total)
}
