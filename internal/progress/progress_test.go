package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyLongRunsShow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		d := Start(&out)
		for _, step := range []string{"Quick", "Slow", "Slow", "Slow", "Last"} {
			d.Update(step, 0, 0)
			time.Sleep(quiet/2 + time.Millisecond)
		}
		d.Stop()
		d.Update("Late", 0, 0)
		time.Sleep(quiet)
		if got, want := out.String(), "Slow...\nLast...\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
