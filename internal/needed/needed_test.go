package needed

import "testing"

type outcome string

func (*outcome) Helper()        {}
func (o *outcome) Skip(...any)  { *o = "skipped" }
func (o *outcome) Fatal(...any) { *o = "failed" }

func TestAMissingToolFailsOnlyInCI(t *testing.T) {
	for ci, want := range map[string]outcome{"true": "failed", "": "skipped"} {
		t.Setenv("CI", ci)
		var got outcome
		if Check(&got, nil); got != "" {
			t.Errorf("CI=%s: %s with nothing missing", ci, got)
		}
		if Tool(&got, "weft-no-such-tool"); got != want {
			t.Errorf("CI=%s: %q, want %s", ci, got, want)
		}
	}
}
