package shape

import "testing"

func TestProse(t *testing.T) {
	for given, want := range map[string]string{
		" two\r\n\tlines\x1b\ufeff ": "two lines",
		"👩\u200d💻 and a\u200cb":      "👩\u200d💻 and a\u200cb",
		"+optional":                  "Note: +optional",
	} {
		if got := prose(given); got != want {
			t.Errorf("%q became %q, want %q", given, got, want)
		}
	}
}
