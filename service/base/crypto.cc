#include "base/crypto.h"

#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/pem.h>

#include <algorithm>
#include <array>
#include <istream>
#include <memory>

#include "base/error.h"

namespace nightjar {
namespace {

using Digest = std::array<unsigned char, 32>;

const unsigned char* Bytes(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

std::string Hex(const Digest& digest) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  for (const unsigned char byte : digest) {
    hex += kDigits[byte >> 4];
    hex += kDigits[byte & 15];
  }
  return hex;
}

Digest RawSha256(std::string_view data) {
  Digest digest{};
  if (EVP_Digest(data.data(), data.size(), digest.data(), nullptr, EVP_sha256(), nullptr) != 1) {
    throw std::runtime_error("OpenSSL cannot compute SHA-256");
  }
  return digest;
}

}  // namespace

std::string Sha256(std::string_view data) { return Hex(RawSha256(data)); }

std::string HmacSha256(std::string_view key, std::string_view data) {
  Digest digest{};
  if (!HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), Bytes(data), data.size(), digest.data(), nullptr)) {
    throw std::runtime_error("OpenSSL cannot compute HMAC-SHA256");
  }
  return Hex(digest);
}

std::string RawSha1(std::istream& input, uintmax_t size) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (EVP_DigestInit(context.get(), EVP_sha1()) != 1) throw std::runtime_error("OpenSSL cannot compute SHA-1");
  std::array<char, 1 << 16> buffer;
  for (; size > 0 && input; size -= input.gcount()) {
    input.read(buffer.data(), static_cast<std::streamsize>(std::min<uintmax_t>(size, buffer.size())));
    EVP_DigestUpdate(context.get(), buffer.data(), input.gcount());
  }
  std::string digest(EVP_MD_size(EVP_sha1()), '\0');
  EVP_DigestFinal(context.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return digest;
}

bool SecretsEqual(std::string_view a, std::string_view b) {
  return CRYPTO_memcmp(RawSha256(a).data(), RawSha256(b).data(), sizeof(Digest)) == 0;
}

std::string Base64(std::string_view data) {
  std::string text((data.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(
      EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), Bytes(data), static_cast<int>(data.size())));
  return text;
}

std::string Base64Url(std::string_view data) {
  std::string text = Base64(data);
  std::replace(text.begin(), text.end(), '+', '-');
  std::replace(text.begin(), text.end(), '/', '_');
  std::erase(text, '=');
  return text;
}

std::string SignRs256(std::string_view key_pem, std::string_view data) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> source(
      BIO_new_mem_buf(key_pem.data(), static_cast<int>(key_pem.size())), BIO_free);
  // Without a callback, OpenSSL would ask the terminal for a pass phrase.
  const auto no_password = [](char*, int, int, void*) { return -1; };
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      PEM_read_bio_PrivateKey(source.get(), nullptr, no_password, nullptr), EVP_PKEY_free);
  if (!key || EVP_PKEY_base_id(key.get()) != EVP_PKEY_RSA) {
    ERR_clear_error();
    throw InputError("the key is not an unencrypted RSA private key in PEM form");
  }
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::string signature(EVP_PKEY_size(key.get()), '\0');
  size_t size = signature.size();
  if (EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) != 1 ||
      EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size, Bytes(data),
                     data.size()) != 1) {
    throw std::runtime_error("OpenSSL cannot sign with the key");
  }
  signature.resize(size);
  return signature;
}

}  // namespace nightjar
