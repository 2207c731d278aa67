// NTL's arithmetic in GF(p)[x]/(f), as a library for the timer to load.
#include <NTL/ZZ_pE.h>
#include <NTL/lzz_pE.h>
#include <NTL/version.h>
#include <cstdint>
#include <vector>

using namespace NTL;

#if PRIME_BITS <= NTL_SP_NBITS
typedef zz_pE Element;
#define NAME "zz_pE"
static void set_prime(const ZZ &p) { zz_p::init(conv<long>(p)); }
#else
typedef ZZ_pE Element;
#define NAME "ZZ_pE"
static void set_prime(const ZZ &p) { ZZ_p::init(p); }
#endif
typedef Element::rep_type Polynomial;
typedef Polynomial::coeff_type Coefficient;

static std::vector<Element> operands, result;

// Reads `count` elements in fieldsmith's encoding, and names what will be timed.
// f is x^m plus the tail, whose constant term is first.
extern "C" const char *ntl_prepare(uint64_t p, long m, const uint64_t *tail, const uint8_t *bytes, size_t count)
{
    set_prime(conv<ZZ>((unsigned long)p));
    Polynomial f;
    SetCoeff(f, m);
    for (long i = 0; i < m; i++) SetCoeff(f, i, conv<Coefficient>(conv<ZZ>((unsigned long)tail[i])));
    Element::init(f);
    while (count--) {
        Polynomial a;
        for (long i = m; i--;) {
            ZZ c;
            for (int bits = 0; bits < PRIME_BITS; bits += 8) c = c * 256 + *bytes++;
            SetCoeff(a, i, conv<Coefficient>(c));
        }
        operands.push_back(conv<Element>(a));
    }
    result.resize(1);
    return "NTL " NTL_VERSION " " NAME;
}

extern "C" void ntl_mul(size_t i) { mul(result[0], operands[i], operands.back()); }
extern "C" void ntl_sqr(size_t i) { sqr(result[0], operands[i]); }
extern "C" void ntl_inv(size_t i) { inv(result[0], operands[i]); }
