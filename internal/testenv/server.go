package testenv

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

const loopback = "127.0.0.1"

func listen() (net.Listener, error) { return net.Listen("tcp", loopback+":0") }

// An Address is a port on loopback.
type Address int

// FreeAddress returns an address that was free a moment ago.
func FreeAddress() (Address, error) {
	listener, err := listen()
	if err != nil {
		return 0, err
	}
	return addressOf(listener), listener.Close()
}

func addressOf(listener net.Listener) Address {
	return Address(listener.Addr().(*net.TCPAddr).Port)
}

// String returns "host:port".
func (a Address) String() string { return loopback + ":" + a.port() }

func (a Address) port() string { return strconv.Itoa(int(a)) }

func (a Address) url() string { return "http://" + a.String() }

// startServer starts a part on a free address and waits until it is ready. It
// tries again if another process took the address first.
func startServer(part string, configure func(*exec.Cmd, Address), ready func(Address) error) (*Process, Address, error) {
	path, err := Part(part)
	if err != nil {
		return nil, 0, err
	}
	for attempt := 1; ; attempt++ {
		address, err := FreeAddress()
		if err != nil {
			return nil, 0, err
		}
		cmd := exec.Command(path)
		configure(cmd, address)
		process, err := Start(cmd)
		if err != nil {
			return nil, 0, err
		}
		if err = process.Until(func() error { return ready(address) }); err == nil {
			return process, address, nil
		}
		process.Close()
		if attempt == 3 || !strings.Contains(err.Error(), "already in use") {
			return nil, 0, err
		}
	}
}

// answers returns a check that a plain HTTP server answers a path with 200.
func answers(path string) func(Address) error {
	client := &http.Client{Timeout: 10 * time.Second}
	return func(a Address) error { return getOK(client, a.url()+path) }
}

func getOK(client *http.Client, url string) error {
	response, err := client.Get(url)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answers %s", url, response.Status)
	}
	return errors.Join(err, response.Body.Close())
}
