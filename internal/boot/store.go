package boot

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"
)

// A store is a launcher's table of keys and values.
type store interface {
	seat() seat
	put(key, value string) error
	// fence waits for all ranks, and lets them get what was put before it.
	fence() error
	get(rank int, key string) (string, error)
	finalize()
	abort(status int)
}

// byStore serves launchers that speak PMI or PMIx.
type byStore struct {
	open  func() (store, error)
	store store
}

func (l *byStore) prepare(m *meeting) (err error) {
	if l.store, err = l.open(); err != nil {
		return err
	}
	m.seat = l.store.seat()
	if m.size == 1 {
		return nil
	}
	return m.passInvitation(storeExchange{l.store})
}

func (l *byStore) met()      {}
func (l *byStore) finalize() { l.store.finalize() }

func (l *byStore) abort(status int) {
	if l.store != nil {
		time.Sleep(reportTime)
		l.store.abort(status)
	}
}

// An exchange passes short texts between rank 0 and the others.
type exchange interface {
	// gather returns every rank's text at rank 0. They all have one length.
	gather(mine string) ([]string, error)
	// broadcast returns rank 0's text, of at most maxInvitation bytes.
	broadcast(text string) (string, error)
}

// passInvitation has rank 0 learn whether the job spans hosts, open the door that suits, and tell the others.
func (m *meeting) passInvitation(x exchange) error {
	hosts, err := x.gather(fmt.Sprintf("%.16x", sha256.Sum256([]byte(hostID()))))
	if err != nil {
		return err
	}
	var i invitation
	if m.rank == 0 {
		if i, m.listener, err = invite(len(slices.Compact(hosts)) == 1, m.interfaces); err != nil {
			return err
		}
	}
	text, err := x.broadcast(i.encode())
	if err != nil {
		return err
	}
	m.find = func() (invitation, error) { return decodeInvitation(text) }
	return nil
}

type storeExchange struct{ store }

func (x storeExchange) gather(mine string) ([]string, error) {
	key := func(rank int) string { return fmt.Sprint("volley-host-", rank) }
	s := x.seat()
	if err := x.put(key(s.rank), mine); err != nil {
		return nil, err
	}
	if err := x.fence(); err != nil || s.rank != 0 {
		return nil, err
	}
	all := make([]string, s.size)
	for rank := range all {
		var err error
		if all[rank], err = x.get(rank, key(rank)); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (x storeExchange) broadcast(text string) (string, error) {
	const key = "volley-invitation"
	if x.seat().rank == 0 {
		if err := x.put(key, text); err != nil {
			return "", err
		}
	}
	if err := x.fence(); err != nil {
		return "", err
	}
	return x.get(0, key)
}
