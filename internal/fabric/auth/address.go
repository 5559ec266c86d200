package auth

import (
	"crypto/sha256"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// LocalAddress returns an address that only this host can reach, and that nobody can tell
// without the seed. On Linux it is in the abstract namespace, and so leaves no file behind.
func LocalAddress(seed string) Address {
	name := fmt.Sprintf("volley-%.10x", sha256.Sum256([]byte("volley socket "+seed)))
	if runtime.GOOS == "linux" {
		return Address{"unix", "@" + name}
	}
	return Address{"unix", filepath.Join(os.TempDir(), name)}
}

// HostAddresses lists the addresses at which other hosts may reach this one, IPv4 first.
// A list of interface names and networks, such as "ib0,10.1.0.0/16", narrows it.
func HostAddresses(only string) ([]netip.Addr, error) {
	interfaces, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	var found []netip.Addr
	for _, i := range interfaces {
		addresses, err := i.Addrs()
		if err != nil || i.Flags&net.FlagUp == 0 {
			continue
		}
		for _, a := range addresses {
			prefix, err := netip.ParsePrefix(a.String())
			if err == nil && prefix.Addr().IsGlobalUnicast() && selected(only, i.Name, prefix.Addr()) {
				found = append(found, prefix.Addr())
			}
		}
	}
	if len(found) == 0 && only != "" {
		return nil, fmt.Errorf("VOLLEY_INTERFACE is %q, and no interface that is up has such a name or address", only)
	}
	slices.SortStableFunc(found, func(a, b netip.Addr) int { return a.BitLen() - b.BitLen() })
	return found, nil
}

func selected(only, name string, address netip.Addr) bool {
	for word := range strings.SplitSeq(only, ",") {
		word = strings.TrimSpace(word)
		if network, err := netip.ParsePrefix(word); word == name || err == nil && network.Contains(address) {
			return true
		}
	}
	return only == ""
}
