package preview

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ramjet-io/ramjet/runtime/internal/value"
)

func parse(t *testing.T, text string) map[string]any {
	t.Helper()
	data, err := value.ParseObject([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestApplyingKeepsOnlyWhatTheControllerWrote(t *testing.T) {
	live := parse(t, `{"name": "a", "gone": 1, "vpcId": "resolved", "tags": {"mine": "1", "adopted": "2"}, "rules": [{"id": "resolved"}]}`)
	owned := parse(t, `{"f:vpcId": {}, "f:tags": {"f:adopted": {}}, "f:rules": {}}`)
	given := parse(t, `{"name": "b", "tags": {"new": "3"}, "rules": [{"port": 1}], "unset": null}`)
	want := parse(t, `{"name": "b", "vpcId": "resolved", "tags": {"new": "3", "adopted": "2"}, "rules": [{"port": 1}]}`)
	if diff := cmp.Diff(want, merge(live, without(live, owned), given)); diff != "" {
		t.Error(diff)
	}
}
