package boot

import (
	"bufio"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

// A pmi speaks version 1 of the Process Management Interface, a line at a time, to MPICH's Hydra or to Slurm.
type pmi struct {
	place   seat
	conn    io.Writer
	replies *bufio.Scanner
	kvsName string
}

func openPMI() (store, error) {
	place, err := readSeat("PMI_RANK", "PMI_SIZE")
	if err != nil {
		return nil, err
	}
	conn, err := inherit("PMI_FD", fs.ModeSocket)
	if err != nil {
		return nil, err
	}
	return startPMI(conn, place)
}

func newPMI(conn io.ReadWriter, place seat) *pmi {
	return &pmi{place: place, conn: conn, replies: bufio.NewScanner(conn)}
}

func startPMI(conn io.ReadWriter, place seat) (store, error) {
	p := newPMI(conn, place)
	if _, err := p.ask("init", "pmi_version=1 pmi_subversion=1", "response_to_init"); err != nil {
		return nil, err
	}
	reply, err := p.ask("get_my_kvsname", "", "my_kvsname")
	if err != nil {
		return nil, err
	}
	p.kvsName = reply["kvsname"]
	return p, nil
}

// ask sends a command, and returns the words of its reply. Errors quote neither, since a value may be the secret.
func (p *pmi) ask(command, arguments, want string) (map[string]string, error) {
	if _, err := io.WriteString(p.conn, strings.TrimSpace("cmd="+command+" "+arguments)+"\n"); err != nil {
		return nil, fmt.Errorf("PMI %s: %w", command, err)
	}
	if !p.replies.Scan() {
		return nil, errors.Join(fmt.Errorf("PMI %s: the launcher did not answer", command), p.replies.Err())
	}
	reply := map[string]string{}
	for word := range strings.FieldsSeq(p.replies.Text()) {
		key, value, _ := strings.Cut(word, "=")
		reply[key] = value
	}
	if status := reply["rc"]; reply["cmd"] != want || status != "" && status != "0" {
		return nil, fmt.Errorf("PMI %s: the launcher answered %.40q with status %.10q", command, reply["cmd"], status)
	}
	return reply, nil
}

func (p *pmi) seat() seat { return p.place }

func (p *pmi) put(key, value string) error {
	_, err := p.ask("put", fmt.Sprintf("kvsname=%s key=%s value=%x", p.kvsName, key, value), "put_result")
	return err
}

func (p *pmi) fence() error {
	_, err := p.ask("barrier_in", "", "barrier_out")
	return err
}

func (p *pmi) get(_ int, key string) (string, error) {
	reply, err := p.ask("get", fmt.Sprintf("kvsname=%s key=%s", p.kvsName, key), "get_result")
	if err != nil {
		return "", err
	}
	value, err := hex.DecodeString(reply["value"])
	if err != nil {
		return "", fmt.Errorf("PMI get: the value of %s is damaged", key)
	}
	return string(value), nil
}

// The process is about to exit, so there is nothing to do about an error in these.
func (p *pmi) finalize()        { _, _ = p.ask("finalize", "", "finalize_ack") }
func (p *pmi) abort(status int) { _, _ = fmt.Fprintf(p.conn, "cmd=abort exitcode=%d\n", status) }
