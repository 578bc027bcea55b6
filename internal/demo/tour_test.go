package main

import (
	"strings"
	"testing"
)

func TestTourKeepsThePassword(t *testing.T) {
	var out strings.Builder
	if err := show(t.Context(), t.TempDir(), &out, (*tour).cleanUp); err != nil {
		t.Fatalf("%v\nafter:\n%s", err, &out)
	}
	for _, want := range []string{"READY", "with the same password", `"demo" deleted`} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the tour lacks %q:\n%s", want, &out)
		}
	}
}
