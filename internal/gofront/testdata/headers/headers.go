// Package headers has a kernel for each way of counting. Each hashes the values of its counter, and
// gives up after more trips than a byte can count.
package headers

//weft:kernel genBelow
func Below(a, b, c int8) (hash, trips int64) {
	for i := a; i < b; i += c {
		hash = hash*3 + int64(i)
		if trips++; trips == 300 {
			break
		}
	}
	return hash, trips
}

//weft:kernel genUpTo
func UpTo(a, b, c uint8) (hash, trips int64) {
	for i := a; i <= b; i += c {
		hash = hash*3 + int64(i)
		if trips++; trips == 300 {
			break
		}
	}
	return hash, trips
}

//weft:kernel genUpToByOne
func UpToByOne(a, b, c int8) (hash, trips int64) {
	for i := a; i <= b; i++ {
		hash = hash*3 + int64(i)
		if trips++; trips == 300 {
			break
		}
	}
	return hash, trips
}

//weft:kernel genAbove
func Above(a, b, c uint8) (hash, trips int64) {
	for i := a; i > b; i -= c {
		hash = hash*3 + int64(i)
		if trips++; trips == 300 {
			break
		}
	}
	return hash, trips
}

//weft:kernel genDownTo
func DownTo(a, b, c int8) (hash, trips int64) {
	for i := a; b <= i; i += c {
		hash = hash*3 + int64(i)
		if trips++; trips == 300 {
			break
		}
	}
	return hash, trips
}

//weft:kernel genDownByThree
func DownByThree(a, b, c int8) (hash, trips int64) {
	for i := a; i > b|1&63; i -= 3 {
		hash = hash*3 + int64(i)
		if trips++; trips == 300 {
			break
		}
	}
	return hash, trips
}

//weft:kernel genLeading
func Leading(a, b, c int8) (hash, trips int64) {
	for i := a; i+c < b; i++ {
		hash = hash*3 + int64(i)
		if trips++; trips == 300 {
			break
		}
	}
	return hash, trips
}

//weft:kernel genLeadingUnsigned
func LeadingUnsigned(a, b, c uint8) (hash, trips int64) {
	for i := a &^ 128; i+4 <= b&127; i += 4 {
		hash = hash*3 + int64(i)
		if trips++; trips == 300 {
			break
		}
	}
	return hash, trips
}

//weft:kernel genTrailing
func Trailing(a, b, c uint8) (hash, trips int64) {
	for i := a; i-c >= b; i -= 2 {
		hash = hash*3 + int64(i)
		if trips++; trips == 300 {
			break
		}
	}
	return hash, trips
}

//weft:kernel genUntil
func Until(a, b, c uint8) (hash, trips int64) {
	for i := a; i != b; i-- {
		hash = hash*3 + int64(i)
		if trips++; trips == 300 {
			break
		}
	}
	return hash, trips
}

//weft:kernel genWide
func Wide(a, b, c int64) (hash, trips int64) {
	for i := a; i < b; i += c {
		hash = hash*3 + int64(i)
		if trips++; trips == 300 {
			break
		}
	}
	return hash, trips
}

//weft:kernel genWideByOne
func WideByOne(a, b, c int64) (hash, trips int64) {
	for i := a; i < b; i++ {
		hash = hash*3 + int64(i)
		if trips++; trips == 300 {
			break
		}
	}
	return hash, trips
}

//weft:kernel genWideUnsigned
func WideUnsigned(a, b, c uint64) (hash, trips int64) {
	for i := a; i <= b; i += c {
		hash = hash*3 + int64(i)
		if trips++; trips == 300 {
			break
		}
	}
	return hash, trips
}

//weft:kernel genWideDown
func WideDown(a, b, c uint64) (hash, trips int64) {
	for i := a; i > b; i-- {
		hash = hash*3 + int64(i)
		if trips++; trips == 300 {
			break
		}
	}
	return hash, trips
}

//weft:kernel genWideRange
func WideRange(a, b, c uint64) (hash, trips int64) {
	for i := range b {
		hash = hash*3 + int64(i)
		if trips++; trips == 300 {
			break
		}
	}
	return hash, trips
}
