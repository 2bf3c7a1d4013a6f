package main

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	_ "modernc.org/sqlite"

	"github.com/yoriai/yoriai/internal/broker"
	"github.com/yoriai/yoriai/internal/config"
)

// cmdExits is `exits STATUS PROGRAM ARG...`, which is exec with an exact exit status.
func cmdExits(ts *testscript.TestScript, _ bool, args []string) {
	wantExit(ts, ts.Exec(args[1], args[2:]...), args[0])
}

func wantExit(ts *testscript.TestScript, err error, want string) {
	status := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(status) != want {
		ts.Fatalf("exit status %d, want %s", status, want)
	}
}

// cmdJSON is `json PATH=VALUE...`. Standard output must be one JSON value and nothing else. A path is
// keys and indexes joined by dots, where * is every item. A string is written without its quotes, and
// what is absent is null.
func cmdJSON(ts *testscript.TestScript, _ bool, args []string) {
	stdout := json.RawMessage(ts.ReadFile("stdout"))
	if !json.Valid(stdout) {
		ts.Fatalf("standard output is not one JSON value")
	}
	for _, arg := range args {
		path, want, _ := strings.Cut(arg, "=")
		if got := valueAt(stdout, strings.Split(path, ".")); got != want {
			ts.Fatalf("%s is %s, want %s", path, got, want)
		}
	}
}

func valueAt(value json.RawMessage, path []string) string {
	var object map[string]json.RawMessage
	var items []json.RawMessage
	switch {
	case value == nil:
		return "null"
	case len(path) == 0:
		return strings.Trim(string(value), `"`)
	case json.Unmarshal(value, &object) == nil:
		return valueAt(object[path[0]], path[1:])
	case json.Unmarshal(value, &items) != nil:
		return "null"
	}
	var found []string
	for i, item := range items {
		if path[0] == "*" || path[0] == strconv.Itoa(i) {
			found = append(found, valueAt(item, path[1:]))
		}
	}
	return strings.Join(found, ",")
}

// cmdSQLite is `sqlite FILE STATEMENTS`, which makes a database.
func cmdSQLite(ts *testscript.TestScript, _ bool, args []string) {
	db, err := sql.Open("sqlite", ts.MkAbs(args[0]))
	ts.Check(err)
	_, err = db.Exec(args[1])
	ts.Check(errors.Join(err, db.Close()))
}

// cmdNATSServer is `nats-server`, which starts a server with no yoriai on it, at $NATS.
func cmdNATSServer(ts *testscript.TestScript, _ bool, _ []string) {
	server, err := broker.Embed(ts.MkAbs(".nats"), "127.0.0.1:0", config.NATS{Sync: "2m"}, slog.New(slog.DiscardHandler))
	ts.Check(err)
	ts.Defer(server.Close)
	ts.Setenv("NATS", server.URL)
}

// cmdModelServer is `model-server FILE`, which starts a server at $OPENAI_BASE_URL that refuses every
// call, and writes the call's authorization to FILE.
func cmdModelServer(ts *testscript.TestScript, _ bool, args []string) {
	file := ts.MkAbs(args[0])
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := os.WriteFile(file, []byte(r.Header.Get("Authorization")), 0o600)
		http.Error(w, fmt.Sprint("refused ", err), http.StatusUnauthorized)
	}))
	ts.Defer(server.Close)
	ts.Setenv("OPENAI_BASE_URL", server.URL+"/v1")
}

// cmdMonths is `months FOLDER COUNT`. It writes an export for each month from January 2005, whose sales are its number.
func cmdMonths(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.Mkdir(ts.MkAbs(args[0]), 0o700))
	for i := range must(strconv.Atoi(args[1])) {
		month := fmt.Sprintf("%d-%02d", 2005+i/12, i%12+1)
		ts.Check(os.WriteFile(ts.MkAbs(args[0]+"/sales_"+month+".csv"), fmt.Appendf(nil, "month,sales\n%s,%d\n", month, i+1), 0o600))
	}
}
