package llvm

// Opt returns the path of opt.
func Opt(t *Tools) string { return t.opt }
