package connect

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/google/uuid"
)

// An Address is a parsed connection string.
type Address struct {
	Host, Port           string
	TLS                  bool
	Token                string
	User, Agent, Session string
	Headers              []string // names and values, in turn
}

// ParseAddress reads sc://host[:port][/;name=value...]. A token, its own or else
// the one given, implies TLS unless the host is this one. Errors never quote values,
// which may be secret.
func ParseAddress(text, token string) (Address, error) {
	rest, ok := strings.CutPrefix(strings.TrimSpace(text), "sc://")
	if !ok {
		return Address{}, errors.New("a Spark Connect address starts with sc://, as in sc://host:15002")
	}
	server, parameters, _ := strings.Cut(rest, ";")
	u, err := url.Parse("sc://" + strings.TrimSuffix(server, "/"))
	if err != nil || u.Hostname() == "" || u.String() != (&url.URL{Scheme: "sc", Host: u.Host}).String() {
		return Address{}, errors.New("a Spark Connect address has the form sc://host:port/;name=value;name=value")
	}
	a := Address{Host: u.Hostname(), Port: cmp.Or(u.Port(), "15002"), Token: token}
	for parameter := range strings.SplitSeq(parameters, ";") {
		if err := a.set(parameter); err != nil {
			return Address{}, err
		}
	}
	ip, _ := netip.ParseAddr(a.Host)
	a.TLS = a.TLS || a.Token != "" && a.Host != "localhost" && !ip.IsLoopback()
	return a, nil
}

func (a *Address) set(parameter string) error {
	if parameter == "" {
		return nil
	}
	name, escaped, ok := strings.Cut(parameter, "=")
	value, err := url.PathUnescape(escaped)
	if !ok || err != nil {
		return errors.New("each parameter of a Spark Connect address has the form name=value, with % escapes")
	}
	switch name {
	case "token":
		a.Token = value
	case "use_ssl":
		a.TLS, err = strconv.ParseBool(value)
	case "user_id":
		a.User = value
	case "user_agent":
		a.Agent = value
	case "session_id":
		a.Session, err = value, uuid.Validate(value)
	case "grpc_max_message_size": // this client sets no limit
	default:
		a.Headers = append(a.Headers, name, value)
	}
	if err != nil {
		return fmt.Errorf("the parameter %s of the Spark Connect address has a wrong value", name)
	}
	return nil
}

func (a Address) String() string { return "sc://" + a.endpoint() }

func (a Address) endpoint() string { return net.JoinHostPort(a.Host, a.Port) }
