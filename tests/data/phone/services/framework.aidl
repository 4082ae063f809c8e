parcelable android.content.ComponentName;
parcelable android.content.ContentValues;
parcelable android.content.Intent;
parcelable android.graphics.Rect;
parcelable android.accounts.Account;
parcelable android.net.Uri;
parcelable android.os.Bundle;
