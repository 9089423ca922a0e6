#include "host/dataset/sha256.h"

#include <array>

#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <warpath/error.h>

namespace warpath::dataset {

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data()) == nullptr)
    throw Error("OpenSSL could not compute SHA-256; check OPENSSL_CONF", Error::Kind::system);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace warpath::dataset
