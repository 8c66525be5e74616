#include "captures.h"

#include "source_error.h"
#include "toolchain/tools.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Support/Regex.h>

#include <filesystem>

namespace tenure::compiler {
namespace {

using llvm::DICompositeType;
using llvm::DIDerivedType;
using llvm::DIType;
namespace dwarf = llvm::dwarf;

/// Without typedefs and qualifiers.
const DIType *underlying(const DIType *type) {
  while (type != nullptr &&
         llvm::is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type,
                             dwarf::DW_TAG_volatile_type, dwarf::DW_TAG_restrict_type,
                             dwarf::DW_TAG_atomic_type},
                            type->getTag()))
    type = llvm::cast<DIDerivedType>(type)->getBaseType();
  return type;
}

const DICompositeType *asComposite(const DIType *type) {
  return llvm::dyn_cast_or_null<DICompositeType>(underlying(type));
}

bool isArray(const DICompositeType &type) { return type.getTag() == dwarf::DW_TAG_array_type; }
bool isLambda(const DICompositeType &type) {
  return type.getTag() == dwarf::DW_TAG_class_type && type.getName().empty();
}

bool isWrapper(const DICompositeType &type) {
  const llvm::DIScope *inner = type.getScope();
  return inner != nullptr && inner->getName() == "detail" && inner->getScope() != nullptr &&
         inner->getScope()->getName() == "sycl";
}

/// Its data members and base classes.
std::vector<const DIDerivedType *> membersOf(const DICompositeType &type) {
  std::vector<const DIDerivedType *> members;
  for (const llvm::DINode *element : type.getElements())
    if (const auto *member = llvm::dyn_cast<DIDerivedType>(element);
        member != nullptr && !member->isStaticMember() &&
        llvm::is_contained({dwarf::DW_TAG_member, dwarf::DW_TAG_inheritance}, member->getTag()))
      members.push_back(member);
  return members;
}

/// Whether the lambda's capture list names `this`. Only its source text tells.
bool namesThis(const DICompositeType &lambda) {
  const std::string source = toolchain::contents(
      std::filesystem::path(lambda.getDirectory().str()) / lambda.getFilename().str());
  std::string_view rest = source;
  for (unsigned line = 1; line < lambda.getLine(); ++line)
    takeUntil(rest, '\n');
  return source.empty() ||
         llvm::Regex("^[^\n]*\\[([^];]*,)?[[:space:]]*this[[:space:]]*[],]").match(rest);
}

/// A base class has no name of its own, and anonymous members of one class go by their order.
const DIDerivedType *counterpart(const DIDerivedType &member,
                                 const std::vector<const DIDerivedType *> &own,
                                 const std::vector<const DIDerivedType *> &others) {
  const auto sameName = [&](const DIDerivedType *other) {
    return other->getName() == member.getName();
  };
  auto earlier = std::count_if(own.begin(), llvm::find(own, &member), sameName);
  for (const DIDerivedType *other : others)
    if (sameName(other) && earlier-- == 0)
      return other;
  return nullptr;
}

std::string inBytes(std::uint64_t bits) {
  return bits % 8 == 0 ? concat(bits / 8, " bytes") : concat(bits, " bits");
}

LayoutDifference differs(std::string member, std::string_view verb, std::uint64_t host,
                         std::uint64_t device) {
  return {std::move(member),
          concat(verb, inBytes(host), " on the host, but ", inBytes(device), " on the device")};
}

/// A class may have other members on each side, as one that stores a `half` in an integer does. But
/// a member that both have must be in the same place, and a lambda must capture the same variables.
std::optional<LayoutDifference> compareMembers(const DICompositeType &host,
                                               const DICompositeType &device) {
  const std::vector<const DIDerivedType *> ofHost = membersOf(host);
  const std::vector<const DIDerivedType *> ofDevice = membersOf(device);
  if (isLambda(host))
    for (const auto &[own, others, side] :
         {std::tuple(&ofHost, &ofDevice, "host"), std::tuple(&ofDevice, &ofHost, "device")})
      for (const DIDerivedType *member : *own)
        if (counterpart(*member, *own, *others) == nullptr)
          return LayoutDifference{member->getName().str(),
                                  concat("is captured only on the ", side)};
  for (const DIDerivedType *member : ofHost) {
    const DIDerivedType *other = counterpart(*member, ofHost, ofDevice);
    if (other == nullptr)
      continue;
    const std::string name = isWrapper(host) ? "" : member->getName().str();
    if (auto inner = compareLayouts(member->getBaseType(), other->getBaseType())) {
      inner->member = concat(name, name.empty() || inner->member.empty() ? "" : ".", inner->member);
      return inner;
    }
    if (member->getOffsetInBits() != other->getOffsetInBits())
      return differs(name, "is at an offset of ", member->getOffsetInBits(),
                     other->getOffsetInBits());
    if (member->isBitField() && member->getSizeInBits() != other->getSizeInBits())
      return differs(name, "has ", member->getSizeInBits(), other->getSizeInBits());
  }
  return std::nullopt;
}

} // namespace

const DICompositeType *functionObjectOf(const DICompositeType *body) {
  if (!isWrapper(*body))
    return body;
  const std::vector<const DIDerivedType *> members = membersOf(*body);
  const DICompositeType *last =
      members.empty() ? nullptr : asComposite(members.back()->getBaseType());
  return last != nullptr ? functionObjectOf(last) : body;
}

void checkCaptures(const DICompositeType &body) {
  if (const DICompositeType *element = asComposite(body.getBaseType()); element && isArray(body))
    checkCaptures(*element);
  for (const DIDerivedType *member : membersOf(body)) {
    const DIType *type = underlying(member->getBaseType());
    const std::string name = member->getName().str();
    if (type->getTag() == dwarf::DW_TAG_reference_type ||
        type->getTag() == dwarf::DW_TAG_rvalue_reference_type)
      throw SourceError(locationOf(member), "a kernel ", isLambda(body) ? "captures '" : "holds '",
                        name, "' by reference, and a device cannot read the host's variables: ",
                        "pass a copy, or a pointer to unified shared memory");
    if (name == "this" && type->getTag() == dwarf::DW_TAG_pointer_type && !namesThis(body))
      throw SourceError(
          locationOf(member), "a kernel captures 'this' implicitly, and so a host ",
          "pointer: capture copies of the members or [*this], or write [this] if the ",
          "object is in unified shared memory");
    if (const DICompositeType *inner = asComposite(type))
      checkCaptures(*inner);
  }
}

void findPointers(const DIType *type, std::uint64_t offset, std::vector<std::uint64_t> &offsets) {
  type = underlying(type);
  if (type != nullptr && type->getTag() == dwarf::DW_TAG_pointer_type)
    offsets.push_back(offset);
  const DICompositeType *composite = asComposite(type);
  if (composite == nullptr)
    return;
  for (const DIDerivedType *member : membersOf(*composite))
    findPointers(member->getBaseType(), offset + (member->getOffsetInBits() / 8), offsets);
  if (const DIType *element = underlying(composite->getBaseType()); isArray(*composite))
    for (std::uint64_t at = 0; at < type->getSizeInBits() && element->getSizeInBits() != 0;
         at += element->getSizeInBits())
      findPointers(element, offset + (at / 8), offsets);
}

std::optional<LayoutDifference> compareLayouts(const DIType *host, const DIType *device) {
  host = underlying(host);
  device = underlying(device);
  if (host == nullptr || device == nullptr)
    return std::nullopt;
  if (const DICompositeType *ofHost = asComposite(host), *ofDevice = asComposite(device);
      ofHost != nullptr && ofDevice != nullptr)
    if (auto inner = isArray(*ofHost) && isArray(*ofDevice)
                         ? compareLayouts(ofHost->getBaseType(), ofDevice->getBaseType())
                         : compareMembers(*ofHost, *ofDevice))
      return inner;
  if (host->getSizeInBits() != device->getSizeInBits())
    return differs("", "has ", host->getSizeInBits(), device->getSizeInBits());
  const auto *number = llvm::dyn_cast<llvm::DIBasicType>(host);
  const auto *other = llvm::dyn_cast<llvm::DIBasicType>(device);
  if (number != nullptr && other != nullptr && number->getSizeInBits() > 16 &&
      (number->getEncoding() == dwarf::DW_ATE_float) !=
          (other->getEncoding() == dwarf::DW_ATE_float))
    return LayoutDifference{"", concat("is ", number->getName().str(), " on the host, but ",
                                       other->getName().str(), " on the device")};
  return std::nullopt;
}

} // namespace tenure::compiler
