package drover.process;

import drover.kernel.Hook.Redirects;
import java.io.IOException;
import java.net.*;
import java.security.cert.X509Certificate;
import javax.net.ssl.*;

/** A socket factory with the fields of Android's, which OkHttp reads. There is no network, so it connects nowhere. */
public final class Tls extends SSLSocketFactory implements X509TrustManager {
    private final Object sslParameters =
            Reflect.make(Reflect.type("com.android.org.conscrypt.SSLParametersImpl"), "x509TrustManager", this);

    @Redirects("javax.net.ssl.SSLContext.getSocketFactory")
    public static SSLSocketFactory of(SSLContext context) {
        return new Tls();
    }

    @Redirects({
        "javax.net.ssl.SSLSocketFactory.getDefault",
        "javax.net.ssl.HttpsURLConnection.getDefaultSSLSocketFactory"
    })
    public static SSLSocketFactory standard() {
        return new Tls();
    }

    @Override
    public Socket createSocket() throws IOException {
        throw Art.asOnPhone(new ConnectException("Network is unreachable"));
    }

    @Override
    public Socket createSocket(Socket under, String host, int port, boolean closes) throws IOException {
        return createSocket();
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        return createSocket();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress from, int at) throws IOException {
        return createSocket();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        return createSocket();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress from, int at) throws IOException {
        return createSocket();
    }

    @Override
    public String[] getDefaultCipherSuites() {
        return new String[0];
    }

    @Override
    public String[] getSupportedCipherSuites() {
        return new String[0];
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) {}

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) {}
}
