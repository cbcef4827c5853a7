#include "device/buffer.hpp"

#include <string>
#include <utility>

#include "device/memory_account.hpp"
#include "device/opencl.hpp"

namespace mixel::device {

Buffer::Buffer(std::shared_ptr<MemoryAccount> account, _cl_context* context, std::size_t bytes)
    : account_(std::move(account)), bytes_(bytes) {
  account_->take(bytes);
  cl_int status = CL_SUCCESS;
  handle_ = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
  if (status != CL_SUCCESS) {
    account_->give_back(bytes);
    check(status, "allocate " + std::to_string(bytes) + " bytes");
  }
}

Buffer::Buffer(Buffer&& other) noexcept
    : account_(std::move(other.account_)),
      handle_(std::exchange(other.handle_, nullptr)),
      bytes_(std::exchange(other.bytes_, 0)) {}

Buffer& Buffer::operator=(Buffer&& other) noexcept {
  Buffer taken(std::move(other));
  std::swap(account_, taken.account_);
  std::swap(handle_, taken.handle_);
  std::swap(bytes_, taken.bytes_);
  return *this;
}

Buffer::~Buffer() {
  if (handle_ == nullptr) return;
  clReleaseMemObject(handle_);
  account_->give_back(bytes_);
}

}  // namespace mixel::device
