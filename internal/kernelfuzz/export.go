package kernelfuzz

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/weftsimd/weft/internal/kernelfuzz/driver"
)

// export keeps a driver as NAME.driver, and what to give it on standard input as NAME.cases.
func (r *runner) export(binary string, cases []driver.Case) error {
	name := filepath.Join(r.Export, fmt.Sprint("kernels", cases[0].Seed))
	program, readErr := os.ReadFile(binary)
	request, jsonErr := json.Marshal(cases)
	if err := errors.Join(readErr, jsonErr); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(name+".driver", program, 0o777), os.WriteFile(name+".cases", request, 0o666))
}
