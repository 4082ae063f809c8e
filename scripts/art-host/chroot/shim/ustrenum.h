// Stands in for an internal header of ICU that libicu-dev does not ship.
#pragma once

#include <unicode/strenum.h>
#include <unicode/uenum.h>

#define UStringEnumeration ShimStringEnumeration

U_NAMESPACE_BEGIN
class UStringEnumeration : public StringEnumeration {
 public:
  explicit UStringEnumeration(UEnumeration* items) : items_(items) {}
  ~UStringEnumeration() override { uenum_close(items_); }

  int32_t count(UErrorCode& status) const override { return uenum_count(items_, &status); }
  void reset(UErrorCode& status) override { uenum_reset(items_, &status); }

  const UnicodeString* snext(UErrorCode& status) override {
    int32_t length;
    const UChar* text = uenum_unext(items_, &length, &status);
    return text != nullptr && U_SUCCESS(status) ? &unistr.setTo(text, length) : nullptr;
  }

 private:
  UEnumeration* items_;
};
U_NAMESPACE_END
