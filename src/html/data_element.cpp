#include "html/data_element.h"

#include <zlib.h>

extern "C" {
#include <b64/cencode.h>
}

#include "graph/error.h"

namespace opvet {
namespace {

constexpr int kDeflateLevel = 3;

std::string deflated(std::string_view text) {
  uLongf size = compressBound(text.size());
  std::string bytes(size, '\0');
  const int status =
      compress2(reinterpret_cast<Bytef*>(bytes.data()), &size,
                reinterpret_cast<const Bytef*>(text.data()), text.size(), kDeflateLevel);
  require(status == Z_OK, "cannot pack the report's data: {}", zError(status));
  bytes.resize(size);
  return bytes;
}

std::string in_base64(std::string_view bytes) {
  std::string text(2 * bytes.size() + 8, '\0');
  base64_encodestate state;
  base64_init_encodestate(&state);
  const int size =
      base64_encode_block(bytes.data(), static_cast<int>(bytes.size()), text.data(), &state);
  text.resize(size + base64_encode_blockend(text.data() + size, &state));
  return text;
}

}  // namespace

std::string data_element(std::string_view attributes, std::string_view json) {
  return fmt::format("<script type=\"text/plain\" {}>{}</script>\n", attributes,
                     in_base64(deflated(json)));
}

}  // namespace opvet
