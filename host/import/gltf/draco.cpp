#include "host/import/gltf/draco.h"

#include <draco/compression/decode.h>

#include "host/import/limits.h"

namespace warpath::import::gltf {
namespace {

template <typename Number>
bool pack(const draco::PointAttribute& attribute, std::size_t components, std::string& bytes) {
  auto* out = reinterpret_cast<Number*>(bytes.data());
  for (draco::PointIndex point(0); point < bytes.size() / (components * sizeof(Number)); ++point, out += components) {
    if (!attribute.ConvertValue(attribute.mapped_index(point), static_cast<std::int8_t>(components), out)) return false;
  }
  return true;
}

auto choose_packer(Accessor::Component component) {
  switch (component) {
    case Accessor::Component::int8:
      return &pack<std::int8_t>;
    case Accessor::Component::uint8:
      return &pack<std::uint8_t>;
    case Accessor::Component::int16:
      return &pack<std::int16_t>;
    case Accessor::Component::uint16:
      return &pack<std::uint16_t>;
    case Accessor::Component::uint32:
      return &pack<std::uint32_t>;
    default:
      return &pack<float>;
  }
}

}  // namespace

DracoMesh::DracoMesh(const Document& document, Value compression) : compression_(std::move(compression)) {
  const std::string_view bytes = document.view(compression_["bufferView"]);
  draco::DecoderBuffer buffer;
  buffer.Init(bytes.data(), bytes.size());
  auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
  if (!decoded.ok()) compression_.fail(fmt::format("holds damaged data ({})", decoded.status().error_msg()));
  mesh_ = std::move(decoded).value();
  triangle_limit.check(mesh_->num_faces());
  vertex_limit.check(mesh_->num_points());
}

std::vector<Triangle> DracoMesh::triangles() const {
  std::vector<Triangle> all(mesh_->num_faces());
  for (std::uint32_t i = 0; i < all.size(); ++i) {
    const draco::Mesh::Face& face = mesh_->face(draco::FaceIndex(i));
    all[i] = {face[0].value(), face[1].value(), face[2].value()};
  }
  return all;
}

std::string DracoMesh::bytes(const std::string& attribute, const Accessor::Layout& layout) const {
  const Value identifier = compression_["attributes"][attribute];
  const draco::PointAttribute* values = mesh_->GetAttributeByUniqueId(identifier.whole());
  if (values == nullptr) identifier.fail("is not in the compressed data");
  std::string packed(mesh_->num_points() * layout.size(), '\0');
  if (!choose_packer(layout.component)(*values, layout.components, packed))
    identifier.fail("does not fit its accessor");
  return packed;
}

}  // namespace warpath::import::gltf
