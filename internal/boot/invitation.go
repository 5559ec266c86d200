package boot

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"

	"github.com/volley-hpc/volley/internal/fabric/auth"
)

// LocalAddress, as a job's address, stands for a socket that only this host can reach.
const LocalAddress = "local"

// An invitation is all that a rank needs to find rank 0.
type invitation struct {
	secret  string
	address string // LocalAddress, or a list of host:port
}

func (i invitation) encode() string { return i.secret + " " + i.address }

func decodeInvitation(text string) (invitation, error) {
	secret, address, ok := strings.Cut(text, " ")
	if !ok {
		return invitation{}, errors.New("rank 0 sent no invitation")
	}
	return invitation{secret, address}, nil
}

func (i invitation) addresses() ([]auth.Address, error) {
	if i.address == LocalAddress {
		return []auth.Address{auth.LocalAddress(i.secret)}, nil
	}
	var addresses []auth.Address
	for address := range strings.SplitSeq(i.address, ",") {
		address = strings.TrimSpace(address)
		host, port, err := net.SplitHostPort(address)
		if n, bad := strconv.ParseUint(port, 10, 16); err != nil || bad != nil || n == 0 || host == "" {
			return nil, fmt.Errorf("the job's address is %q; it must be host:port of rank 0, or %q", address, LocalAddress)
		}
		addresses = append(addresses, auth.Address{Network: "tcp", Name: address})
	}
	return addresses, nil
}

// withinHost reports whether no other host could use the addresses. A host's name does not
// count, even if it resolves to loopback here.
func withinHost(addresses []auth.Address) bool {
	for _, a := range addresses {
		host, _, _ := net.SplitHostPort(a.Name)
		ip, _ := netip.ParseAddr(host)
		if a.Network == "tcp" && host != "localhost" && !ip.IsLoopback() {
			return false
		}
	}
	return true
}

// listenAt opens rank 0's door. A name may stand for some other address than this host has, so all are used.
func listenAt(addresses []auth.Address) (net.Listener, error) {
	a := addresses[0]
	if !withinHost(addresses) {
		_, port, _ := net.SplitHostPort(a.Name)
		a.Name = ":" + port
	}
	return net.Listen(a.Network, a.Name)
}

// maxInvitation keeps an invitation, in hexadecimal, within the 900 characters that every PMI server passes whole.
const maxInvitation = 450

// invite opens rank 0's door for a job whose launcher will pass on the invitation.
func invite(oneHost bool, interfaces string) (invitation, net.Listener, error) {
	i := invitation{rand.Text(), LocalAddress}
	if oneHost {
		listener, err := listenAt([]auth.Address{auth.LocalAddress(i.secret)})
		return i, listener, err
	}
	ips, bind, err := reachableAt(interfaces)
	if err != nil {
		return i, nil, err
	}
	listener, err := net.Listen("tcp", bind)
	if err != nil {
		return i, nil, err
	}
	i.address = ""
	for _, ip := range ips {
		address := netip.AddrPortFrom(ip, listener.Addr().(*net.TCPAddr).AddrPort().Port()).String()
		if len(i.encode())+len(address) < maxInvitation {
			i.address += "," + address
		}
	}
	i.address = i.address[1:]
	return i, listener, nil
}

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// reachableAt returns this host's addresses, and what to listen on for them.
func reachableAt(interfaces string) (ips []netip.Addr, bind string, err error) {
	ips, err = auth.HostAddresses(interfaces)
	switch {
	case err != nil:
		return nil, "", err
	case len(ips) == 0:
		ips = []netip.Addr{loopback}
	case interfaces == "":
		return ips, ":0", nil
	}
	return ips[:1], netip.AddrPortFrom(ips[0], 0).String(), nil
}

// hostID is the same for processes that can reach each other's local sockets. Containers
// on one machine with networks of their own are different hosts.
func hostID() string {
	name, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	network, _ := os.Readlink("/proc/self/ns/net")
	return strings.Join([]string{name, strings.TrimSpace(string(boot)), network}, " ")
}
