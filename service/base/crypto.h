#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>

namespace nightjar {

// Lower-case hexadecimal digests.
std::string Sha256(std::string_view data);
std::string HmacSha256(std::string_view key, std::string_view data);

// The 20 bytes that git's files use as a checksum, of the next `size` bytes of `input` or as many as it has.
std::string RawSha1(std::istream& input, uintmax_t size);

// Takes a time that reveals neither the content nor the length of a secret.
bool SecretsEqual(std::string_view a, std::string_view b);

std::string Base64(std::string_view data);
// Without padding, as JWTs want it.
std::string Base64Url(std::string_view data);

// The raw RSASSA-PKCS1-v1_5 signature. Throws InputError unless `key_pem` is an unencrypted RSA private key.
std::string SignRs256(std::string_view key_pem, std::string_view data);

}  // namespace nightjar
