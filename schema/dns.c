#include "schema/dns.h"

#include "client/checks/dns.h"

static const struct attribute attributes[] = {
    {"name", TYPE_STRING, ATTR_REQUIRED, validate_not_blank,
     .doc = "The host name. Unless the hosts file has it, each sample asks this machine's DNS "
            "servers for its A and AAAA records. Search domains apply only to a name with no dot. "
            "Per-domain rules that a VPN client sets on Windows or macOS are not followed."},
    {"addresses", TYPE_STRING_SET, ATTR_OPTIONAL,
     .doc = "IP addresses or CIDR ranges. Every address that the name resolves to, IPv4 and IPv6 "
            "alike, must be among them. Default: any address."},
    {0},
};

const struct block dns_block = {attributes, .read_check = dns_check_read};
