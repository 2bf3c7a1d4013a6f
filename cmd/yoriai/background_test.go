package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

type backgroundKey struct{}

// background is a yoriai that runs while its script goes on.
type background struct {
	command        *exec.Cmd
	stdout, stderr bytes.Buffer
	// silent is closed when standard error ends.
	silent chan struct{}
	// lines has the first lines of standard error that cmdLogged has not read, and is closed at its end.
	lines chan string
}

func (b *background) wait() error {
	<-b.silent
	return b.command.Wait()
}

func backgrounds(ts *testscript.TestScript) map[string]*background {
	return ts.Value(backgroundKey{}).(map[string]*background)
}

// cmdStart is `start NAME PATTERN yoriai ARG...`. It returns once a line of standard error matches,
// and sets $NAME to the pattern's last group. The process gets none of the script's own variables.
func cmdStart(ts *testscript.TestScript, _ bool, args []string) {
	name, pattern := args[0], regexp.MustCompile(args[1])
	ctx, kill := context.WithTimeout(context.Background(), 3*time.Minute)
	b := &background{command: exec.CommandContext(ctx, args[2], args[3:]...), silent: make(chan struct{}), lines: make(chan string, 1000)}
	b.command.Dir, b.command.Stdout = ts.MkAbs("."), &b.stdout
	for _, variable := range []string{"XDG_STATE_HOME", "GORACE", "GOCOVERDIR", "TMPDIR"} {
		b.command.Env = append(b.command.Env, variable+"="+ts.Getenv(variable))
	}
	stderr, err := b.command.StderrPipe()
	ts.Defer(kill)
	ts.Check(err)
	ts.Check(b.command.Start())
	backgrounds(ts)[name] = b
	ts.Defer(func() {
		kill()
		_ = b.wait()
	})

	matched := make(chan string, 1)
	go func() {
		defer close(b.silent)
		defer close(b.lines)
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			fmt.Fprintln(&b.stderr, lines.Text())
			if len(b.lines) < cap(b.lines) {
				b.lines <- lines.Text()
			}
			if groups := pattern.FindStringSubmatch(lines.Text()); groups != nil && len(matched) == 0 {
				matched <- groups[len(groups)-1]
			}
		}
	}()
	select {
	case value := <-matched:
		ts.Setenv(name, value)
	case <-b.silent:
		ts.Fatalf("%s ended first:\n%s", name, &b.stderr)
	}
}

// cmdLogged is `logged NAME PATTERN`. It waits for a line that matches, after the last one that did.
func cmdLogged(ts *testscript.TestScript, _ bool, args []string) {
	b, pattern := backgrounds(ts)[args[0]], regexp.MustCompile(args[1])
	for line := range b.lines {
		if pattern.MatchString(line) {
			return
		}
	}
	ts.Fatalf("%s ended first:\n%s", args[0], &b.stderr)
}

// cmdSignal is `signal NAME INT|TERM|KILL STATUS`. It waits for that exit status, which is -1 after a
// kill. The process's output becomes the script's.
func cmdSignal(ts *testscript.TestScript, _ bool, args []string) {
	b := backgrounds(ts)[args[0]]
	ts.Check(b.command.Process.Signal(map[string]os.Signal{"INT": os.Interrupt, "TERM": syscall.SIGTERM, "KILL": os.Kill}[args[1]]))
	err := b.wait()
	fmt.Fprint(ts.Stdout(), &b.stdout)
	fmt.Fprint(ts.Stderr(), &b.stderr)
	wantExit(ts, err, args[2])
}
