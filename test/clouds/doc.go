// Package clouds tests the ramjet command on whole providers: that their output
// compiles and is accepted by the API server, and that providers/aws works on moto.
//
// RAMJET_FULL_SIZE=1 widens the tests from a sample to everything.
package clouds
