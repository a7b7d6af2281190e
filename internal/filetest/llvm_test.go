package filetest_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/weftsimd/weft/internal/filetest"
	"github.com/weftsimd/weft/internal/llvm/llvmtest"
)

func TestFilesWithLLVM(t *testing.T) {
	tools := llvmtest.Need(t)
	var all []filetest.Test
	err := filepath.WalkDir("testdata", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".ir" {
			return err
		}
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		tests, err := filetest.Parse(name, string(text))
		all = append(all, tests...)
		return err
	})
	if err == nil {
		err = filetest.CheckLLVM(t.Context(), tools, all)
	}
	if err != nil {
		t.Error(err)
	}
}
