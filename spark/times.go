package spark

// A Date is a DATE as kernels see it: days since 1970-01-01.
type Date int32

// A Timestamp is a TIMESTAMP as kernels see it: microseconds since 1970 began in UTC.
type Timestamp int64

// A LocalTimestamp is a TIMESTAMP_NTZ: microseconds since 1970 began, on a clock in no zone.
type LocalTimestamp int64

// SQLType names the type of its columns.
func (Date) SQLType() string { return "DATE" }

// SQLType names the type of its columns.
func (Timestamp) SQLType() string { return "TIMESTAMP" }

// SQLType names the type of its columns.
func (LocalTimestamp) SQLType() string { return "TIMESTAMP_NTZ" }
