// Package conformance has only tests. They hold weft to its contract with the suite in the conform
// directory, and show that the suite's loops are vector code.
package conformance
