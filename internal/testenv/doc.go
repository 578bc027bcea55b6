// Package testenv runs the real parts that tests, the demo and the benchmarks
// work against: a Kubernetes API server, PostgreSQL, Vault, moto and OpenTofu,
// with proxies that watch and disturb the traffic to them.
//
// A StartX function returns a server that its caller closes, which suits
// TestMain and commands. NewX does the same for one test: it fails the test on
// an error and closes the server at the end. [Must] does that for look-ups:
//
//	cluster := testenv.NewCluster(t, testenv.ClusterOptions{})
//	binary := testenv.Must(testenv.Provider("random"))(t)
//
// Everything listens on loopback only, and every child process ends with the
// process that started it, however that one ends.
package testenv
