// Package capture is laid over the race's module, to record what each kernel's loop starts with.
package capture

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"runtime"
	"unsafe"
)

// A value is a number's bytes, or those that a slice, string or pointer leads to.
type value struct {
	Bytes []byte
	Len   int
}

var kernels = map[string][]value{}

// Values records the values of a kernel, and ends it.
func Values(kernel string, values ...any) {
	for _, x := range values {
		v, n := reflect.ValueOf(x), 1
		switch v.Kind() {
		case reflect.String:
			v = reflect.ValueOf([]byte(v.String()))
			fallthrough
		case reflect.Slice:
			n = v.Len()
		case reflect.Pointer:
		default:
			v = reflect.New(v.Type())
			v.Elem().Set(reflect.ValueOf(x))
		}
		memory := unsafe.Slice((*byte)(v.UnsafePointer()), n*int(v.Type().Elem().Size()))
		kernels[kernel] = append(kernels[kernel], value{bytes.Clone(memory), n})
	}
	runtime.Goexit()
}

// Run calls a kernel.
func Run(kernel func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		kernel()
	}()
	<-done
}

// Print writes all that was recorded.
func Print() { json.NewEncoder(os.Stdout).Encode(kernels) }
