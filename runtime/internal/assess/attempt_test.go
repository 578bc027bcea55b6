package assess

import "testing"

func TestUnreadableSuccessIsNoReply(t *testing.T) {
	for text, want := range map[string]bool{
		"operation error EC2: CreateVpc, https response error StatusCode: 200, deserialization failed": true,
		"operation error EC2: CreateVpc, https response error StatusCode: 400, api error InvalidRange": false,
		"Expected HTTP response code [201 202], but got 400 instead":                                   false,
		"expected status 200, got 403": false,
	} {
		if got := noReply.MatchString(text); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}
