package untuned

import (
	"encoding/binary"

	"github.com/volley-hpc/volley"
)

const (
	etherTypeIPv4 = 0x0800
	etherTypeVLAN = 0x8100
	protocolTCP   = 6
	protocolUDP   = 17
)

type flow struct{ Source, Destination, SourcePort, DestinationPort, Protocol uint32 }

// packets finds the flow of each captured Ethernet frame. One that is not IPv4, or is cut short, gives zeros.
// Only TCP and UDP have ports, and only in a first fragment.
//
//volley:kernel
func packets(it volley.Item, offsets []int32, capture []byte, flows []flow) {
	flows[it.X] = parseFrame(capture[offsets[it.X]:offsets[it.X+1]])
}

func parseFrame(frame []byte) flow {
	if len(frame) < 18 {
		return flow{}
	}
	etherType, payload := binary.BigEndian.Uint16(frame[12:]), frame[14:]
	if etherType == etherTypeVLAN {
		etherType, payload = binary.BigEndian.Uint16(frame[16:]), frame[18:]
	}
	if etherType != etherTypeIPv4 {
		return flow{}
	}
	return parseIPv4(payload)
}

func parseIPv4(packet []byte) flow {
	if len(packet) < 20 || packet[0]>>4 != 4 {
		return flow{}
	}
	headerLength := int(packet[0]&0x0F) * 4
	if headerLength < 20 || len(packet) < headerLength+4 {
		return flow{}
	}
	f := flow{
		Source:      binary.BigEndian.Uint32(packet[12:]),
		Destination: binary.BigEndian.Uint32(packet[16:]),
		Protocol:    uint32(packet[9]),
	}
	fragmentOffset := binary.BigEndian.Uint16(packet[6:]) & 0x1FFF
	if fragmentOffset == 0 && (f.Protocol == protocolTCP || f.Protocol == protocolUDP) {
		f.SourcePort = uint32(binary.BigEndian.Uint16(packet[headerLength:]))
		f.DestinationPort = uint32(binary.BigEndian.Uint16(packet[headerLength+2:]))
	}
	return f
}
