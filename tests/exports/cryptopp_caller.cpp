// Compares the exported classes with Crypto++'s own. The linker sends the kernels' products through
// a counter, which shows whose arithmetic ran.
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <cryptopp/oids.h>
#include <cryptopp/rng.h>

#include "dense_cryptopp.h"
#include "k163_cryptopp.h"
#include "trinomial_cryptopp.h"

using namespace CryptoPP;
typedef DL_GroupParameters_EC<EC2N> Parameters;
typedef ECDSA<EC2N, SHA256> Ecdsa;

#define CHECK(condition) \
    ((condition) ? (void)0 : (std::fprintf(stderr, "line %d: %s\n", __LINE__, #condition), std::exit(1)))
#define COUNTED(condition, ours) \
    do { products = 0; CHECK(condition); CHECK((products > 0) == ours); } while (0)
#define OURS(condition) COUNTED(condition, true)
#define STOCK(condition) COUNTED(condition, false)

static LC_RNG rng(1);
static long products;

extern "C" void __real_k163_fe_mul(k163_fe *, const k163_fe *, const k163_fe *);
extern "C" void __wrap_k163_fe_mul(k163_fe *r, const k163_fe *a, const k163_fe *b)
{
    products++;
    __real_k163_fe_mul(r, a, b);
}

template <class T> static std::string Der(const T &object)
{
    std::string der;
    StringSink sink(der);
    object.DEREncode(sink);
    return der;
}

static void CompareFields(const GF2NP &original, const PolynomialMod2 &modulus)
{
    const GF2NP stock(modulus);
    const member_ptr<GF2NP> ours(original.Clone());
    CHECK(typeid(*ours) == typeid(original) && ours->GetModulus() == modulus);
    const unsigned m = stock.MaxElementBitLength();
    std::vector<PolynomialMod2> values = {PolynomialMod2(), PolynomialMod2(1, 2000), modulus,
                                          PolynomialMod2::AllOnes(m), PolynomialMod2::AllOnes(m + 9)};
    for (unsigned bits : {5u, m, m, m, m + 1, 3 * m})
        values.emplace_back(rng, bits);
    for (const PolynomialMod2 &a : values) {
        const PolynomialMod2 inverse = stock.MultiplicativeInverse(a % modulus);
        CHECK(ours->MultiplicativeInverse(a) == inverse);
        CHECK(ours->Square(ours->Square(a)) == a * a * a * a % modulus);
        CHECK(ours->Square(ours->SquareRoot(a)) == a % modulus);
        for (const PolynomialMod2 &b : values) {
            CHECK(ours->Multiply(a, b) == a * b % modulus);
            CHECK(ours->Divide(b, a) == b * inverse % modulus);
            CHECK(ours->Divide(ours->Square(b), a) == b * b * inverse % modulus);
        }
    }
}

static void CompareAgreement(const Parameters &parameters)
{
    const ECDH<EC2N>::Domain ours(parameters), stock(ASN1::sect163k1());
    SecByteBlock d(ours.PrivateKeyLength()), e(d), dG(ours.PublicKeyLength()), eG(dG);
    SecByteBlock secret(ours.AgreedValueLength()), expected(secret.size());
    OURS((ours.GenerateKeyPair(rng, d, dG), true));
    STOCK((stock.GenerateKeyPair(rng, e, eG), true));
    OURS(ours.Agree(secret, d, eG));
    STOCK(stock.Agree(expected, e, dG));
    CHECK(secret == expected);
    eG[5] ^= 1;
    CHECK(!ours.Agree(secret, d, eG));
}

static void CompareSignatures()
{
    Ecdsa::PrivateKey key, loaded;
    key.Initialize(rng, k163_cryptopp::Parameters());
    loaded.Load(StringStore(Der(key)).Ref());
    const Ecdsa::Signer signer(key), stockSigner(loaded);
    const Ecdsa::Verifier verifier(signer), stockVerifier(stockSigner);
    const byte message[] = "message";
    SecByteBlock signature(signer.MaxSignatureLength());
    OURS(signer.SignMessage(rng, message, 7, signature));
    STOCK(stockVerifier.VerifyMessage(message, 7, signature, signature.size()));
    STOCK(stockSigner.SignMessage(rng, message, 7, signature));
    OURS(verifier.VerifyMessage(message, 7, signature, signature.size()));
    OURS(!verifier.VerifyMessage(message, 6, signature, signature.size()));

    Ecdsa::Signer named(rng, ASN1::sect163k1());
    const std::string before = Der(named.GetKey());
    CHECK(k163_cryptopp::Accelerate(named.AccessKey().AccessGroupParameters()));
    CHECK(Der(named.GetKey()) == before);
    OURS(named.SignMessage(rng, message, 7, signature));
    Ecdsa::Verifier byOid(named);
    STOCK(byOid.VerifyMessage(message, 7, signature, signature.size()));
    CHECK(k163_cryptopp::Accelerate(byOid.AccessKey().AccessGroupParameters()));
    OURS(byOid.VerifyMessage(message, 7, signature, signature.size()));
}

int main()
{
    OURS((CompareFields(k163_cryptopp::Field(), PolynomialMod2::Pentanomial(163, 7, 6, 3, 0)), true));
    CompareFields(trinomial_cryptopp::Field(), PolynomialMod2::Trinomial(127, 63, 0));
    CompareFields(dense_cryptopp::Field(), PolynomialMod2(0x1f9));
    CHECK(Der(trinomial_cryptopp::Field()) == Der(GF2NT(127, 63, 0)));

    Parameters stock(ASN1::sect163k1()), moved = stock, other(ASN1::sect233k1());
    const Parameters ours = k163_cryptopp::Parameters();
    stock.SetEncodeAsOID(false);
    CHECK(ours == stock && Der(ours) == Der(stock));
    CHECK(k163_cryptopp::Accelerate(moved) && !k163_cryptopp::Accelerate(other));
    STOCK(other.ExponentiateBase(5) == Parameters(ASN1::sect233k1()).ExponentiateBase(5));

    EC2N curve;
    curve = k163_cryptopp::Curve();
    EC2N::Point point = stock.ExponentiateBase(12345), decoded;
    OURS(curve.Multiply(12345, stock.GetSubgroupGenerator()) == point);
    byte compressed[22];
    stock.GetCurve().EncodePoint(compressed, point, true);
    OURS(curve.DecodePoint(decoded, compressed, sizeof compressed) && decoded == point);

    CompareAgreement(ours);
    CompareAgreement(moved);
    CompareSignatures();
    std::puts("all agree");
}
