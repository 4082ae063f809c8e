package drover.content;

import android.security.keystore.KeyGenParameterSpec;
import drover.kernel.Hook.Redirects;
import java.io.*;
import java.security.*;
import java.security.cert.*;
import java.security.cert.Certificate;
import java.security.spec.*;
import java.util.*;
import javax.crypto.*;
import javax.crypto.spec.SecretKeySpec;

/** Android's key store, in memory. Apps that encrypt their preferences open it before their first screen. */
public final class Keys extends Provider {
    private static final long serialVersionUID = 1;
    private static final int AES_BITS = 256;

    private record Entry(Key key, Certificate certificate) {}

    private static final Map<String, Entry> ENTRIES = new TreeMap<>();

    private Keys() {
        super("AndroidKeyStore", "1", "");
        put("KeyStore.AndroidKeyStore", Store.class.getName());
        put("KeyGenerator.AES", Secrets.class.getName());
        put("KeyPairGenerator.RSA", Pairs.Rsa.class.getName());
        put("KeyPairGenerator.EC", Pairs.Ec.class.getName());
    }

    static void install() {
        ENTRIES.clear();
    }

    /** Adding a provider loads all the others, so it waits until an app names this one. */
    @Redirects("java.security.KeyStore.getInstance")
    public static KeyStore store(String type) throws KeyStoreException {
        if (type.equals("AndroidKeyStore")) Security.addProvider(new Keys());
        return KeyStore.getInstance(type);
    }

    @Redirects("javax.crypto.KeyGenerator.getInstance")
    public static KeyGenerator secrets(String algorithm, String provider) throws GeneralSecurityException {
        Security.addProvider(new Keys());
        return KeyGenerator.getInstance(algorithm, provider);
    }

    @Redirects("java.security.KeyPairGenerator.getInstance")
    public static KeyPairGenerator pairs(String algorithm, String provider) throws GeneralSecurityException {
        Security.addProvider(new Keys());
        return KeyPairGenerator.getInstance(algorithm, provider);
    }

    private static String alias(AlgorithmParameterSpec spec) {
        return drover.process.Reflect.call(spec, "getKeystoreAlias");
    }

    public static final class Secrets extends KeyGeneratorSpi {
        private KeyGenParameterSpec spec;

        @Override
        protected void engineInit(AlgorithmParameterSpec given, SecureRandom random) {
            spec = (KeyGenParameterSpec) given;
        }

        @Override
        protected void engineInit(SecureRandom random) {
            throw new UnsupportedOperationException("Cannot initialize without a KeyGenParameterSpec");
        }

        @Override
        protected void engineInit(int size, SecureRandom random) {
            engineInit(random);
        }

        @Override
        protected SecretKey engineGenerateKey() {
            byte[] bytes = new byte[(spec.getKeySize() > 0 ? spec.getKeySize() : AES_BITS) / Byte.SIZE];
            new Random().nextBytes(bytes);
            SecretKey key = new SecretKeySpec(bytes, "AES");
            ENTRIES.put(alias(spec), new Entry(key, null));
            return key;
        }
    }

    public static class Pairs extends KeyPairGeneratorSpi {
        private String alias;

        public static final class Rsa extends Pairs {}

        public static final class Ec extends Pairs {}

        @Override
        public void initialize(AlgorithmParameterSpec spec, SecureRandom random) {
            alias = alias(spec);
        }

        @Override
        public void initialize(int size, SecureRandom random) {
            throw new IllegalArgumentException("KeyGenParameterSpec required to initialize this KeyPairGenerator");
        }

        @Override
        public KeyPair generateKeyPair() {
            try {
                KeyPair pair = KeyPairGenerator.getInstance(this instanceof Ec ? "EC" : "RSA")
                        .generateKeyPair();
                ENTRIES.put(alias, new Entry(pair.getPrivate(), new Holder(pair.getPublic())));
                return pair;
            } catch (NoSuchAlgorithmException e) {
                throw new ProviderException(e);
            }
        }
    }

    /** Apps take a pair's public key from its certificate. */
    private static final class Holder extends Certificate {
        private static final long serialVersionUID = 1;

        private final PublicKey key;

        Holder(PublicKey key) {
            super("X.509");
            this.key = key;
        }

        @Override
        public PublicKey getPublicKey() {
            return key;
        }

        @Override
        public byte[] getEncoded() {
            return key.getEncoded();
        }

        @Override
        public void verify(PublicKey signer) {}

        @Override
        public void verify(PublicKey signer, String provider) {}

        @Override
        public String toString() {
            return key.toString();
        }
    }

    public static final class Store extends KeyStoreSpi {
        private static Entry entry(String alias) {
            return ENTRIES.getOrDefault(alias, new Entry(null, null));
        }

        @Override
        public KeyStore.Entry engineGetEntry(String alias, KeyStore.ProtectionParameter none) {
            Key key = entry(alias).key;
            if (key instanceof PrivateKey own) {
                return new KeyStore.PrivateKeyEntry(own, engineGetCertificateChain(alias));
            }
            return key == null ? null : new KeyStore.SecretKeyEntry((SecretKey) key);
        }

        @Override
        public Certificate[] engineGetCertificateChain(String alias) {
            return entry(alias).certificate == null ? null : new Certificate[] {entry(alias).certificate};
        }

        @Override
        public void engineSetKeyEntry(String alias, Key key, char[] password, Certificate[] chain) {
            ENTRIES.put(alias, new Entry(key, chain == null ? null : chain[0]));
        }

        @Override
        public void engineSetKeyEntry(String alias, byte[] key, Certificate[] chain) throws KeyStoreException {
            throw new KeyStoreException("Operation not supported because key encoding is unknown");
        }

        @Override
        public void engineSetCertificateEntry(String alias, Certificate certificate) {
            ENTRIES.put(alias, new Entry(null, certificate));
        }

        @Override
        public Key engineGetKey(String alias, char[] password) {
            return entry(alias).key;
        }

        @Override
        public Certificate engineGetCertificate(String alias) {
            return entry(alias).certificate;
        }

        @Override
        public Date engineGetCreationDate(String alias) {
            return new Date();
        }

        @Override
        public void engineDeleteEntry(String alias) {
            ENTRIES.remove(alias);
        }

        @Override
        public Enumeration<String> engineAliases() {
            return Collections.enumeration(ENTRIES.keySet());
        }

        @Override
        public boolean engineContainsAlias(String alias) {
            return ENTRIES.containsKey(alias);
        }

        @Override
        public int engineSize() {
            return ENTRIES.size();
        }

        @Override
        public boolean engineIsKeyEntry(String alias) {
            return entry(alias).key != null;
        }

        @Override
        public boolean engineIsCertificateEntry(String alias) {
            return entry(alias).certificate != null;
        }

        @Override
        public String engineGetCertificateAlias(Certificate certificate) {
            return null;
        }

        @Override
        public void engineStore(OutputStream out, char[] password) {}

        @Override
        public void engineLoad(InputStream in, char[] password) {}
    }
}
