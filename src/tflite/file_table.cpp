#include "tflite/file_table.h"

#include <flatbuffers/flatbuffers.h>

#include <bit>

#include "graph/error.h"
#include "tflite/schema.h"

namespace opvet {
namespace {

// Sparse weights made dense are what grows most in a real model.
constexpr size_t kGrowth = 16;
constexpr size_t kLeastAllowance = size_t{128} << 20;

void require_inside(bool inside) {
  require(inside, "it is cut short or corrupt: a part of it lies outside the file");
}

// What lies past the first 2 GiB can only be buffers.
flatbuffers::Verifier verifier_of(const ModelFile& file) {
  return {file.bytes().data(),
          std::min<size_t>(file.bytes().size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1)};
}

const uint8_t* follow(const ModelFile& file, const uint8_t* pointer) {
  const size_t offset = verifier_of(file).VerifyOffset(pointer - file.bytes().data());
  require_inside(offset != 0);
  return pointer + offset;
}

const flatbuffers::Table& as_table(const uint8_t* start) {
  return *reinterpret_cast<const flatbuffers::Table*>(start);
}

}  // namespace

ModelFile::ModelFile(std::span<const uint8_t> bytes)
    : bytes_(bytes), allowance_(kLeastAllowance + kGrowth * bytes.size()) {}

void ModelFile::spend(size_t size) {
  require(size <= allowance_,
          "it would unpack to more than {} MiB plus {} times its size, which is the limit",
          kLeastAllowance >> 20, kGrowth);
  allowance_ -= size;
}

std::span<const uint8_t> ModelFile::range(uint64_t offset, uint64_t size) const {
  require_inside(offset <= bytes_.size() && size <= bytes_.size() - offset);
  return bytes_.subspan(offset, size);
}

FileTable FileTable::root(ModelFile& file) { return {file, file.bytes().data()}; }

FileTable::FileTable(ModelFile& file, const uint8_t* pointer) : file_(&file) {
  if (pointer == nullptr) return;
  start_ = follow(file, pointer);
  require_inside(verifier_of(file).VerifyTableStart(start_));
}

int FileTable::field_count() const {
  if (!present()) return 0;
  const int size = flatbuffers::ReadScalar<flatbuffers::voffset_t>(as_table(start_).GetVTable());
  return std::max(size - schema::at(0), 0) / 2;
}

size_t FileTable::offset_of(int field) const {
  return present() ? as_table(start_).GetOptionalFieldOffset(schema::at(field)) : 0;
}

const uint8_t* FileTable::verified_field(int field, size_t size) const {
  return file_->range(start_ - file_->bytes().data() + offset_of(field), size).data();
}

Bytes FileTable::raw_scalar(int field) const {
  const size_t offset = offset_of(field);
  size_t end = flatbuffers::ReadScalar<flatbuffers::voffset_t>(as_table(start_).GetVTable() + 2);
  for (int other = 0; other < field_count(); ++other) {
    if (offset_of(other) > offset) end = std::min(end, offset_of(other));
  }
  require(end > offset, "it is corrupt: a field lies outside its table");
  const size_t size = std::bit_floor(std::min<size_t>(end - offset, sizeof(uint64_t)));
  const uint8_t* first = verified_field(field, size);
  return {first, first + size};
}

std::span<const uint8_t> FileTable::view(int field, size_t width) const {
  if (!has(field)) return {};
  const uint8_t* list = follow(*file_, verified_field(field, sizeof(flatbuffers::uoffset_t)));
  require_inside(verifier_of(*file_).VerifyVectorOrString(list, width));
  return {list + sizeof(flatbuffers::uoffset_t),
          flatbuffers::ReadScalar<flatbuffers::uoffset_t>(list) * width};
}

Bytes FileTable::raw_list(int field, size_t width) const {
  const std::span<const uint8_t> stored = view(field, width);
  file_->spend(stored.size());
  return {stored.begin(), stored.end()};
}

std::string FileTable::text(int field) const {
  const std::span<const uint8_t> stored = view(field);
  file_->spend(stored.size());
  return {stored.begin(), stored.end()};
}

FileTable FileTable::table(int field) const {
  return {*file_, has(field) ? verified_field(field, sizeof(flatbuffers::uoffset_t)) : nullptr};
}

std::vector<FileTable> FileTable::tables(int field) const {
  constexpr size_t kWidth = sizeof(flatbuffers::uoffset_t);
  const std::span<const uint8_t> pointers = view(field, kWidth);
  file_->spend(pointers.size() / kWidth * sizeof(FileTable));
  std::vector<FileTable> result;
  result.reserve(pointers.size() / kWidth);
  for (size_t at = 0; at < pointers.size(); at += kWidth) result.push_back({*file_, &pointers[at]});
  return result;
}

}  // namespace opvet
