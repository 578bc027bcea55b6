// Package wire holds the messages of the Terraform plugin protocol.
//
// Protocols 5 and 6 encode these messages alike, apart from two fields of a
// schema attribute, so one set serves both. To regenerate it:
//
//	protoc --go_out=paths=source_relative:. ramjet_wire.proto
package wire
