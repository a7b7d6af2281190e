package filetest_test

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/weftsimd/weft/internal/filetest"
)

func TestFiles(t *testing.T) {
	files := os.DirFS("testdata")
	err := fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".ir" {
			return err
		}
		text, err := fs.ReadFile(files, name)
		t.Run(strings.TrimSuffix(name, ".ir"), func(t *testing.T) {
			tests, err := filetest.Parse(path.Join("testdata", name), string(text))
			if err != nil {
				t.Fatal(err)
			}
			for _, test := range tests {
				t.Run(test.Func.Name, func(t *testing.T) {
					if err := test.Check(); err != nil {
						t.Error(err)
					}
				})
			}
		})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhatDoesNotHoldFails(t *testing.T) {
	const function = `
func f(p ptr, x i32x2, n i64) i32x2 {
	ok = ltu n, 2
	check ok, n, 2, 7
	y = add x, 1
	store p[n*4], i32(9)
	return y
}`
	for _, c := range []struct{ line, want string }{
		{"; run: i32[0 0], [1 2], 1 -> [2 4], @0 = [0 9]", "test:1: as written: result 0[1] is 3, want 4"},
		{"; run: i32[0 0], [1 2], 1 -> [2 3]", "buffer 0[1] is 9, want 0"},
		{"; run: i32[0 0], [1 2], 1 -> [2 3], @0 = [0]", "buffer 0 has 2 elements, want 1"},
		{"; run: i32[0 0], [1 2], 1 -> trap 7", "got no trap, want trap 7"},
		{"; run: i32[0 0], [1 2], 5 -> trap 7 5 3", "got trap 7 (5, 2), want trap 7 (5, 3)"},
		{"; run: i32[0 0], [1 2], 5 -> trap", "a trap is a code"},
		{"; run: i32[0 0], [1 2], 1 ->", "0 results are given for 1"},
		{"; run: i32[0 0], [1 2], 1 -> [2 3], 4", "4 is neither a result nor"},
		{"; run: i32[0], [1 2], 1", "out of bounds"},
		{"; run: i32[0], [1 2 3], 1", "[1 2 3] does not fill a i32x2"},
		{"; run: i32[0], [1 2]", "the arguments do not fit"},
		{"; run: i32[0], [1 2], 0, 0", "one argument too many"},
		{"; run: @1, [1 2], 0", "there is no buffer 1"},
		{"; run: 4, [1 2], 0", `"4" is not a pointer`},
		{"; run: u32[0], [1 2], 0", `no buffer holds "u32"`},
		{"; avx2: VPADD", "want VPADD, found 0"},
		{"; avx2: !RET", "want !RET, found"},
		{"; avx2: <=2", "want <=2, found"},
		{"; avx2: (", `"(" is not a pattern`},
		{"; avx2 loop: ADDQ", "there is no loop"},
		{`; after clean: add*2 "ltu n, 3"`, `want add*2, found 1; want "ltu n, 3", found 0`},
		{"; after lunch: add", `there is no pass "lunch"`},
		{"; refuse: anything", "it was not refused"},
		{"; rum: 1", `"rum" is not a directive`},
		{"; Only a comment.", "nothing is checked of f"},
	} {
		tests, err := filetest.Parse("test", c.line+function)
		if err == nil {
			err = tests[0].Check()
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.line, err, c.want)
		}
	}
}
