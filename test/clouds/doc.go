// Package clouds tests the ramjet command on whole providers: that their output
// compiles and is accepted by the API server, and that providers/aws works on moto.
//
// `make test-clouds` and `make test-aws` widen the tests from a sample to everything.
package clouds
