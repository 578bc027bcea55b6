package testenv

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/jackc/pgx/v5"
)

// nobody is who PostgreSQL runs as when the caller is root, which it refuses.
const nobody = 65534

// A Postgres is a PostgreSQL server that asks every role for its password.
type Postgres struct {
	Address Address
	// User and Password are the superuser's.
	User, Password string
	Process        *Process

	dir string
}

// StartPostgres starts an empty PostgreSQL server.
func StartPostgres() (*Postgres, error) {
	if os.Geteuid() != 0 {
		return startPostgres(os.Geteuid(), syscall.SysProcAttr{})
	}
	p, err := startPostgres(nobody, syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}})
	if errors.Is(err, fs.ErrPermission) {
		// The parts lie where nobody cannot reach them, such as under /root.
		if attributes, ok := nobodyInNamespace(); ok {
			p, err = startPostgres(0, attributes)
		}
		if err != nil {
			err = fmt.Errorf("%w\nPostgreSQL does not run as root: set RAMJET_PARTS and TMPDIR to folders that every user can read", err)
		}
	}
	return p, err
}

func startPostgres(owner int, attributes syscall.SysProcAttr) (*Postgres, error) {
	dir, err := os.MkdirTemp("", "ramjet-postgres-")
	if err != nil {
		return nil, err
	}
	p := &Postgres{User: "postgres", Password: rand.Text(), dir: dir}
	if err := p.start(owner, attributes); err != nil {
		_ = os.RemoveAll(dir)
		return nil, fmt.Errorf("cannot start PostgreSQL: %w", err)
	}
	return p, nil
}

func (p *Postgres) start(owner int, attributes syscall.SysProcAttr) error {
	initdb, err := Part("initdb")
	if err != nil {
		return err
	}
	password := filepath.Join(p.dir, "password")
	if err := errors.Join(os.WriteFile(password, []byte(p.Password), 0o600), os.Chown(password, owner, -1), os.Chown(p.dir, owner, -1)); err != nil {
		return err
	}
	asOwner := func(cmd *exec.Cmd, args ...string) *exec.Cmd {
		cmd.Args = append(append(cmd.Args, "-D", "data"), args...)
		cmd.Dir, cmd.SysProcAttr = p.dir, new(attributes)
		cmd.Env = append(cmd.Environ(), "LC_ALL=C") // On macOS the server refuses to start without it.
		return cmd
	}
	if _, err := Run(asOwner(exec.Command(initdb), "--username="+p.User, "--pwfile="+password,
		"--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync")); err != nil {
		return err
	}
	p.Process, _, err = startServer("postgres", func(cmd *exec.Cmd, a Address) {
		p.Address = a
		asOwner(cmd, "-h", loopback, "-p", a.port(), "-k", "", "-F", "-N", "300", "-c", "autovacuum=off")
	}, func(Address) error { return p.Login(p.User, p.Password) })
	return err
}

// Settings returns the postgresql provider's settings for this server, by Terraform name.
func (p *Postgres) Settings() map[string]any {
	return map[string]any{
		"host":     loopback,
		"port":     int64(p.Address),
		"username": p.User,
		"password": p.Password,
		"sslmode":  "disable",
	}
}

func (p *Postgres) connected(user, password string, use func(context.Context, *pgx.Conn) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	address := url.URL{Scheme: "postgres", User: url.UserPassword(user, password), Host: p.Address.String(), Path: "postgres", RawQuery: "sslmode=disable"}
	conn, err := pgx.Connect(ctx, address.String())
	if err != nil {
		return err
	}
	return errors.Join(use(ctx, conn), conn.Close(ctx))
}

// Login returns nil if a role can log in with a password.
func (p *Postgres) Login(user, password string) error {
	return p.connected(user, password, func(context.Context, *pgx.Conn) error { return nil })
}

// Query runs one statement as the superuser. It returns the first column of
// each row in PostgreSQL's text form, such as "t" for true.
func (p *Postgres) Query(statement string, args ...any) (values []string, err error) {
	err = p.connected(p.User, p.Password, func(ctx context.Context, conn *pgx.Conn) error {
		rows, err := conn.Query(ctx, statement, append([]any{pgx.QueryExecModeSimpleProtocol}, args...)...)
		if err != nil {
			return err
		}
		for rows.Next() {
			values = append(values, string(rows.RawValues()[0]))
		}
		return rows.Err()
	})
	return values, err
}

// Close stops the server and removes its files.
func (p *Postgres) Close() {
	_ = p.Process.signal(syscall.SIGQUIT) // Unlike SIGKILL, this frees the shared memory.
	p.Process.Close()
	_ = os.RemoveAll(p.dir)
}
