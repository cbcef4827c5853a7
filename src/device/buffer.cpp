#include "device/buffer.hpp"

#include <string>
#include <tuple>
#include <utility>

#include "device/memory_account.hpp"
#include "device/opencl.hpp"

namespace mixel::device {
namespace {

using Pages = std::shared_ptr<void>;

void CL_CALLBACK free_pages(cl_mem /*buffer*/, void* pages) { delete static_cast<Pages*>(pages); }

}  // namespace

Buffer::Buffer(std::shared_ptr<MemoryAccount> account, _cl_context* context, std::size_t bytes,
               std::shared_ptr<void> host_pages)
    : account_(std::move(account)), bytes_(bytes) {
  const bool in_host_pages = host_pages != nullptr;
  auto pages = std::make_unique<Pages>(std::move(host_pages));
  if (in_host_pages) host_pages_ = {static_cast<std::byte*>(pages->get()), bytes};
  account_->take(bytes);
  cl_int status = CL_SUCCESS;
  handle_ = clCreateBuffer(context, CL_MEM_READ_WRITE | (in_host_pages ? CL_MEM_USE_HOST_PTR : 0), bytes,
                           pages->get(), &status);
  if (status == CL_SUCCESS && in_host_pages) {
    // The driver may hold a buffer past its release.
    if (clSetMemObjectDestructorCallback(handle_, free_pages, pages.get()) == CL_SUCCESS) {
      std::ignore = pages.release();
    } else {
      // Wine has no callbacks, so there the driver must own the memory.
      clReleaseMemObject(handle_);
      host_pages_ = {};
      handle_ = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
    }
  }
  if (status != CL_SUCCESS) {
    account_->give_back(bytes);
    check(status, "allocate " + std::to_string(bytes) + " bytes");
  }
}

Buffer::Buffer(std::shared_ptr<MemoryAccount> account, _cl_context* context, const ImageSize& size)
    : account_(std::move(account)), bytes_(size.plane_bytes() * size.depth) {
  account_->take(bytes_);
  const cl_image_format format{CL_R, CL_FLOAT};
  handle_ = clCreateImage3D(context, CL_MEM_READ_ONLY, &format, size.width, size.height, size.depth, 0, 0,
                            nullptr, nullptr);
  if (handle_ == nullptr) account_->give_back(std::exchange(bytes_, 0));
}

Buffer::Buffer(Buffer&& other) noexcept
    : account_(std::move(other.account_)),
      handle_(std::exchange(other.handle_, nullptr)),
      bytes_(std::exchange(other.bytes_, 0)),
      host_pages_(std::exchange(other.host_pages_, {})) {}

Buffer& Buffer::operator=(Buffer&& other) noexcept {
  Buffer taken(std::move(other));
  std::swap(account_, taken.account_);
  std::swap(handle_, taken.handle_);
  std::swap(bytes_, taken.bytes_);
  std::swap(host_pages_, taken.host_pages_);
  return *this;
}

Buffer::~Buffer() {
  if (handle_ == nullptr) return;
  clReleaseMemObject(handle_);
  account_->give_back(bytes_);
}

}  // namespace mixel::device
