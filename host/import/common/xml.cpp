#include "host/import/common/xml.h"

#include "host/import/limits.h"

namespace warpath::import {
namespace {

using Visit = std::function<void(pugi::xml_node, std::size_t)>;

class ElementWalker : public pugi::xml_tree_walker {
 public:
  explicit ElementWalker(const Visit& visit) : visit_(visit) {}

  bool for_each(pugi::xml_node& node) override {
    if (node.type() != pugi::node_element) return true;
    depth_limit.check(depth() + 1);
    visit_(node, depth());
    return true;
  }

 private:
  const Visit& visit_;
};

}  // namespace

void for_each_element(pugi::xml_node document, const Visit& visit) {
  ElementWalker walker(visit);
  document.traverse(walker);
}

void scan_xml(std::string_view text, const Visit& visit) {
  pugi::xml_document document;
  if (document.load_buffer(text.data(), text.size()).status == pugi::status_out_of_memory) throw std::bad_alloc();
  for_each_element(document, visit);
}

}  // namespace warpath::import
